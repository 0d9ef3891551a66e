import { call, element, key } from "./api.js";
import { Slot } from "./slot.js";

const $ = (selector) => document.querySelector(selector);
const USUAL_SOURCES = ["right-index", "right-middle", "right-ring", "face", "left-index", "left-middle", "left-ring"];
const HEADLINES = { accept: "Accepted", reject: "Rejected", retry: "Try again" };
const mode = () => $("#attempt").elements.mode.value;
const personPath = (name) => `people/${encodeURIComponent(name)}`;
const slots = new Set();

function announce(kind, headline, detail = "") {
  $("#verdict").className = kind;
  $("#verdict").replaceChildren(element("strong", {}, headline), element("span", {}, detail));
}

const complain = (error) => announce("bad", "That did not work", error.message);

function clearResults() {
  $("#verdict").replaceChildren();
  for (const slot of slots) slot.show(null);
}

function slotFor(source) {
  const existing = [...slots].find((slot) => slot.source === source);
  if (existing) return existing;
  const onRemove = (slot) => {
    slots.delete(slot);
    slot.root.remove();
    $("#add").focus();
  };
  const slot = new Slot(source, { onChange: clearResults, onRemove, onError: complain });
  slots.add(slot);
  $("#slots").append(slot.root);
  return slot;
}

async function attempt() {
  const samples = [...slots].filter((slot) => slot.file).map((slot) => [slot.source, slot.file]);
  if (!samples.length) throw new Error("Add at least one sample.");
  const path = mode() === "identify" ? "identify" : `${personPath($("#person").value)}/${mode()}`;
  if (mode() === "enroll") {
    const done = await call("POST", `${path}?attended=${$("#attended").checked}`, samples);
    for (const slot of slots) slot.show(done.enrolled[slot.source]);
    announce("accept", `Enrolled ${done.person}`, done.sources.join(", ") + (done.liveness_checked ? "" : ". Liveness was not checked."));
    return;
  }
  const answer = await call("POST", path, samples);
  for (const slot of slots) {
    const retake = answer.retake?.[slot.source];
    slot.show(answer.sources?.[slot.source] ?? (retake && { part: "unusable", reason: retake }));
  }
  const score = answer.score == null ? "" : `Score ${answer.score.toFixed(1)}, threshold ${answer.threshold.toFixed(1)}`;
  const reason = answer.reason ?? (answer.liveness_checked ? "" : "liveness was not checked");
  announce(answer.decision, `${HEADLINES[answer.decision]} ${answer.accepted ? (answer.person ?? "") : ""}`, [score, reason].filter(Boolean).join(": "));
}

function fill(list, rows, otherwise) {
  list.replaceChildren(...(rows.length ? rows : [[element("small", {}, otherwise)]]).map((cells) => element("li", {}, ...cells)));
}

async function refresh() {
  if ($("aside").hidden) return;
  const [people, events] = await Promise.all([call("GET", "people?limit=1000"), call("GET", "audit?limit=60")]);
  $("#names").replaceChildren(...people.map((person) => element("option", { value: person.name })));
  fill($("#people"), people.map(({ name, sources }) => {
    const onclick = () => confirm(`Forget ${name} and their templates?`) && call("DELETE", personPath(name)).then(refresh, complain);
    return [
      element("div", {}, element("b", {}, name), element("small", {}, Object.keys(sources).join(", "))),
      element("button", { ariaLabel: `Forget ${name}`, onclick }, "Forget"),
    ];
  }), "Nobody is enrolled yet.");
  fill($("#events"), events.filter((event) => event.outcome in HEADLINES).map(({ outcome, person, reason, time }) => [
    element("div", {}, element("b", { className: outcome }, HEADLINES[outcome]), ` ${person ?? ""}`, element("small", {}, reason)),
    element("small", {}, new Date(time).toLocaleTimeString([], { timeStyle: "short" })),
  ]), "None yet.");
}

async function offerSamples() {
  const groups = new Map();
  $("#samples").replaceChildren();
  await Promise.all((await call("GET", "demo/samples")).map(async (name, number) => {
    const [person, source, touch] = name.split("_");
    if (touch === "enrolled") return;
    const title = `${person}, ${touch === "live" ? "live fingers" : `${touch} copies`}`;
    if (!groups.has(title)) groups.set(title, $("#samples").appendChild(element("div", {}, element("h3", {}, title))));
    const button = groups.get(title).appendChild(element("button", { ariaLabel: `${title}: ${source}` }));
    const file = await call("GET", `demo/samples/${number}`);
    button.append(element("img", { src: URL.createObjectURL(file), alt: "" }), source.replace("right-", ""));
    button.onclick = () => slotFor(source).put(file);
  }));
  $("#demo").hidden = !groups.size;
  if (groups.size) $("#person").value ||= "ada";
}

async function start() {
  $("aside").hidden = false;
  try {
    if (key.get()) await refresh().then(offerSamples);
  } catch (error) {
    $("aside").hidden = error.status === 403; // a verify key may still verify
    if (error.status !== 403) {
      key.clear();
      $("#sign-in-error").textContent = error.status === 401 ? "That key is not valid." : error.message;
    }
  }
  $("main").hidden = $("#sign-out").hidden = !key.get();
  $("#sign-in").hidden = Boolean(key.get());
}

$("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  key.set($("#key").value.trim());
  event.target.reset();
  start();
};
$("#sign-out").onclick = () => {
  key.clear();
  location.reload();
};
$(".modes").onchange = (event) => {
  $("#submit").textContent = event.target.nextSibling.textContent;
  $("#person-field").hidden = $("#person").disabled = mode() === "identify";
  $("#attended-field").hidden = mode() !== "enroll";
  clearResults();
};
$("#add").onclick = () => {
  const unused = USUAL_SOURCES.find((source) => ![...slots].some((slot) => slot.source === source));
  slotFor(unused ?? `finger-${slots.size + 1}`).root.querySelector("input").focus();
};
$("#attempt").onsubmit = async (event) => {
  event.preventDefault();
  if ($("#submit").ariaBusy === "true") return;
  $("#submit").ariaBusy = "true";
  clearResults();
  await attempt().then(refresh).catch(complain);
  $("#submit").ariaBusy = "false";
};

// The demo passes its key after the #, which is never sent to the server.
const passed = new URLSearchParams(location.hash.slice(1)).get("key");
if (passed) key.set(passed);
history.replaceState(null, "", location.pathname);
USUAL_SOURCES.slice(0, 3).forEach(slotFor);
start();
