// Calls to the service, and the key that they carry.

export const key = {
  get: () => sessionStorage.getItem("key"),
  set: (secret) => sessionStorage.setItem("key", secret),
  clear: () => sessionStorage.removeItem("key"),
};

/** Returns JSON, or a Blob for a picture. Throws an Error with the service's words and its `status`. */
export async function call(method, path, samples) {
  const body = samples && new FormData();
  for (const [source, file] of samples ?? []) body.append(source, file, "sample");
  const response = await fetch(path, { method, body, headers: { Authorization: `Bearer ${key.get()}` } });
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const content = response.status === 204 ? null : await (isJson ? response.json() : response.blob());
  if (response.ok) return content;
  throw Object.assign(new Error(content?.detail ?? response.statusText), { status: response.status });
}

/** Children that are strings stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
