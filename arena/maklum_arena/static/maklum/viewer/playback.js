// Tracks the current frame of a timeline, and advances it on demand or on a timer.

export const REDUCED_MOTION_QUERY = matchMedia("(prefers-reduced-motion: reduce)");

// The duration of each kind of frame at speed 1.
const FRAME_DURATIONS_MS = { position: 520, lift: 380, relay: 420, drop: 210, capture: 950, sweep: 1100 };
const SEEK_DURATION_MS = 260;

export class Playback {
  index = 0;
  speed = 1;
  playing = false;
  #timer;
  #onChange;

  /** `onChange(durationMs)` is called when the frame or `playing` changes, with the duration of the transition. */
  constructor(timeline, onChange) {
    this.timeline = timeline;
    this.#onChange = onChange;
  }

  get frame() {
    return this.timeline.frames[this.index];
  }

  get ended() {
    return this.index === this.timeline.lastIndex;
  }

  seek(index, durationMs = SEEK_DURATION_MS) {
    clearTimeout(this.#timer);
    this.playing = false;
    this.index = index;
    this.#onChange(durationMs);
  }

  seekByUnit(direction, unit) {
    this.seek(this.timeline.findStepIndex(this.index, direction, unit));
  }

  pause() {
    this.seek(this.index);
  }

  play() {
    clearTimeout(this.#timer);
    if (!this.ended) this.#advanceFrame();
  }

  /** Play the remaining frames at the speed at which the last one is reached after `durationMs`. */
  playWithin(durationMs) {
    const frames = this.timeline.frames.slice(this.index + 1, -1);
    this.speed = frames.reduce((sum, { kind }) => sum + FRAME_DURATIONS_MS[kind], 0) / durationMs;
    this.play();
  }

  /** Pause if playing. Otherwise play, from the first frame if playback has ended. */
  togglePlaying() {
    if (this.playing) return this.pause();
    if (this.ended) this.index = 0;
    this.play();
  }

  #advanceFrame() {
    this.index += 1;
    this.playing = !this.ended;
    const durationMs = FRAME_DURATIONS_MS[this.frame.kind] / this.speed;
    if (this.playing) this.#timer = setTimeout(() => this.#advanceFrame(), durationMs);
    this.#onChange(durationMs * 0.9);
  }
}
