// One source: its name, its sample, and its part in the decision.

import { call, element } from "./api.js";

const PARTS = { supports: "Supports", "no match": "Doubted: no match", spoof: "Doubted: looks like a spoof", replay: "Doubted: a replay" };

export class Slot {
  file = null;

  constructor(source, { onChange, onRemove, onError }) {
    this.root = document.querySelector("#slot").content.firstElementChild.cloneNode(true);
    this.onChange = onChange;
    const drop = this.#part(".drop");
    this.#part(".source").value = source;
    this.#part("[type=file]").onchange = (event) => this.put(event.target.files[0]);
    this.#part(".remove").onclick = () => onRemove(this);
    this.#part(".use-camera").onclick = () => photograph().then((file) => this.put(file), onError);
    drop.ondragover = drop.ondragleave = drop.ondrop = (event) => {
      event.preventDefault();
      drop.classList.toggle("over", event.type === "dragover");
      if (event.type === "drop") this.put(event.dataTransfer.files[0]);
    };
  }

  get source() {
    return this.#part(".source").value.trim().toLowerCase().replace(/[\s_]+/g, "-");
  }

  put(file) {
    if (!file) return;
    this.file = file;
    this.#part(".drop span").textContent = file.name ?? "";
    // Browsers cannot show TIFF, WSQ or a clip's first frame, but the service can.
    this.#display(file, () => call("POST", "preview", [["sample", file]]).then((png) => this.#display(png), () => {}));
    this.onChange();
  }

  show(result) {
    const scores = this.#part(".scores");
    scores.replaceChildren();
    delete this.root.dataset.part;
    if (!result) return;
    this.root.dataset.part = result.part;
    for (const [name, low, max, digits] of [["Match", 30, 150, 0], ["Liveness", 0.5, 1, 2]]) {
      const value = result[name.toLowerCase()];
      if (value == null) continue;
      const meter = element("meter", { max, low, high: low, optimum: max, value });
      scores.append(element("label", {}, name, element("b", {}, value.toFixed(digits)), meter));
    }
    scores.append(element("b", { className: result.part === "supports" ? "supports" : "bad" }, PARTS[result.part] ?? result.reason));
  }

  #display(blob, otherwise) {
    const picture = this.#part("img");
    URL.revokeObjectURL(picture.src);
    picture.hidden = true;
    picture.onload = () => (picture.hidden = false);
    picture.onerror = otherwise;
    picture.src = URL.createObjectURL(blob);
  }

  #part(selector) {
    return this.root.querySelector(selector);
  }
}

async function photograph() {
  if (!navigator.mediaDevices) throw new Error("Browsers allow the camera only over HTTPS or on this machine.");
  const dialog = document.querySelector("#camera");
  const video = dialog.querySelector("video");
  video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user" } });
  await video.play();
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => (dialog.onclose = closed));
  const canvas = element("canvas", { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  for (const track of video.srcObject.getTracks()) track.stop();
  return dialog.returnValue === "take" ? new Promise((encoded) => canvas.toBlob(encoded)) : null;
}
