/** Plays one stretch of a recording, and stops exactly at its end. Nothing ever waits for it. */
import { element, showWarning } from "../lib/dom.js";

/** @typedef {{kind: "audio" | "video", url: string, start: number, end: number | null}} Clip */

const CONTEXT_SECONDS = 8;
const CHECK_INTERVAL = 200; // milliseconds; "timeupdate" comes too seldom to stop on a word

export class Player {
  media = element("video", { preload: "metadata", playsinline: "", "aria-label": "The recording" });
  /** @type {Clip | undefined} */
  clip;
  #end = Infinity;
  #timer = 0;

  /** @param {() => void} onChange when it starts or stops */
  constructor(onChange) {
    for (const type of ["play", "pause", "emptied"]) this.media.addEventListener(type, onChange);
    this.media.addEventListener("playing", () => this.#watch());
  }

  get isPlaying() {
    return !this.media.paused;
  }

  /** Get ready to play this, or nothing. The same clip again plays on. @param {Clip | undefined} clip */
  cue(clip) {
    const before = this.clip;
    if (before?.url === clip?.url && before?.start === clip?.start && before?.end === clip?.end) return;
    this.stop();
    this.clip = clip;
    if (!clip) return;
    if (this.media.getAttribute("src") !== clip.url) this.media.src = clip.url;
    this.media.currentTime = clip.start;
  }

  async play(withContext = false) {
    const { clip, media } = this;
    if (!clip) return;
    const margin = withContext ? CONTEXT_SECONDS : 0;
    if (media.error) media.load();
    if (clip.start >= media.duration) return showWarning("The recording ends before this segment starts.");
    media.currentTime = Math.max(clip.start - margin, 0);
    this.#end = (clip.end ?? Infinity) + margin;
    try {
      await media.play();
      this.#watch();
    } catch (error) {
      if (/** @type {Error} */ (error).name === "AbortError") return; // it was stopped before it began
      this.stop();
      showWarning(await whyNotPlayable(clip.url));
    }
  }

  stop() {
    clearTimeout(this.#timer);
    this.media.pause();
  }

  #watch() {
    clearTimeout(this.#timer);
    const left = (this.#end - this.media.currentTime) * 1000 / this.media.playbackRate;
    if (left <= 5) this.stop();
    else if (this.isPlaying) this.#timer = setTimeout(() => this.#watch(), Math.min(left, CHECK_INTERVAL));
  }
}

/** A media element hides the server's answer, so ask for it. @param {string} url */
async function whyNotPlayable(url) {
  try {
    const response = await fetch(url, { headers: { Range: "bytes=0-0" }, cache: "no-store" });
    if (!response.ok) return (await response.json()).message;
    return "This browser cannot play the recording: it lacks its format, or the file is damaged.";
  } catch {
    return "The recording did not arrive. Check the connection.";
  }
}
