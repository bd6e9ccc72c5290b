/** The import page: gathers dropped files and folders, uploads them one at a time, and opens the preview. */
import { api } from "../lib/api.js";
import { optionsOf } from "./importing.js";

/** @typedef {{ name: string, file: File }} NamedFile */

const form = /** @type {HTMLFormElement} */ (document.getElementById("upload"));
const zone = /** @type {HTMLElement} */ (form.querySelector(".dropzone"));
const status = /** @type {HTMLElement} */ (document.getElementById("upload-status"));
const bar = /** @type {HTMLProgressElement} */ (form.querySelector("progress"));
let isUploading = false;

/** @param {FileSystemEntry} entry @returns {Promise<NamedFile[]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise(/** @type {FileSystemFileEntry} */ (entry).file.bind(entry));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  if (entry.name.startsWith(".")) return [];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {NamedFile[][]} */
  const found = [];
  // A folder's entries come a hundred at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    for (const inner of entries) found.push(await filesUnder(inner));
  }
}

/**
 * Names are paths inside the folder, as on the command line, so both ways give the same ids.
 * @param {NamedFile[]} chosen
 * @param {boolean} withFolders A file directly in the folder keeps that folder's name.
 */
function withRelativeNames(chosen, withFolders) {
  const top = `${chosen[0].name.split("/")[0]}/`;
  const cut = chosen.every(({ name }) => name.startsWith(top)) ? top.length : 0;
  const order = new Intl.Collator("en", { numeric: true });
  const renamed = chosen.map(({ name, file }) => ({
    name: withFolders && !name.includes("/", cut) ? name : name.slice(cut),
    file,
  }));
  return renamed.sort((a, b) => order.compare(a.name, b.name));
}

/** @param {string} name @param {File} file */
function bodyFor(name, file) {
  const body = new FormData();
  const isRecording = new RegExp(form.dataset.recordings ?? "", "i").test(name);
  if (file.size > Number(isRecording ? form.dataset.recordingLimit : form.dataset.limit)) {
    body.append("too_large", name);
  } else {
    body.append("names", name);
    body.append("files", file, "file");
  }
  return body;
}

/** @param {NamedFile[]} chosen */
async function upload(chosen) {
  if (isUploading || !form.reportValidity()) return;
  if (!chosen.length) return showStatus("There is no file in that. Drop files, a folder or a ZIP.", true);
  isUploading = true;
  const files = withRelativeNames(chosen, "keepsFolders" in form.dataset || new FormData(form).has("group_by_name"));
  bar.hidden = false;
  bar.max = files.reduce((sum, { file }) => sum + file.size + 1, 0);
  bar.value = 0;
  try {
    const { campaign, ...options } = optionsOf(form);
    const { id } = await api("POST", form.dataset.begin ?? "", { campaign, options });
    for (const [index, { name, file }] of files.entries()) {
      showStatus(`Uploading ${index + 1} of ${files.length}: ${name}`);
      await api("POST", `/api/v1/imports/${id}/files`, bodyFor(name, file));
      bar.value += file.size + 1;
    }
    await api("POST", `/api/v1/imports/${id}/preview`);
    location.assign(`/imports/${id}`);
  } catch (error) {
    showStatus(`${/** @type {Error} */ (error).message} Nothing was imported.`, true);
    bar.hidden = true;
    isUploading = false;
  }
}

/** @param {string} message @param {boolean} [failed] */
function showStatus(message, failed = false) {
  status.textContent = message;
  status.className = failed ? "notice error" : "muted";
}

for (const input of form.querySelectorAll("input[type=file]")) {
  const picker = /** @type {HTMLInputElement} */ (input);
  picker.addEventListener("change", () => {
    const chosen = [...(picker.files ?? [])].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
    picker.value = "";
    upload(chosen);
  });
}

for (const button of form.querySelectorAll("[data-pick]")) {
  button.addEventListener("click", () => {
    if (form.reportValidity()) document.getElementById(button.getAttribute("data-pick") ?? "")?.click();
  });
}

// A field in a closed fold cannot show what is wrong with it.
form.addEventListener("invalid", () => form.querySelector("details")?.setAttribute("open", ""), true);
// Back may restore the page as it was left, in mid-upload.
addEventListener("pageshow", (event) => event.persisted && location.reload());

form.addEventListener("submit", (event) => event.preventDefault());

// The whole page takes the drop: a near miss would otherwise make the browser open the file.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesUnder(entry) : file ? [{ name: file.name, file }] : [];
  });
  try {
    await upload((await Promise.all(found)).flat());
  } catch {
    showStatus("The browser could not read that folder. Pack it as a ZIP, and drop that.", true);
  }
});
