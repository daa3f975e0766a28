// Binds the viewer's buttons, scrubber, charts and keyboard shortcuts to playback actions.

const ACTIONS_BY_KEY = {
  " ": "toggle",
  k: "toggle",
  ArrowLeft: "choice-previous",
  ArrowRight: "choice-next",
  "[": "lap-previous",
  "]": "lap-next",
  ",": "seed-previous",
  ".": "seed-next",
  Home: "first",
  End: "last",
  f: "flip",
  "-": "slower",
  "+": "faster",
  "=": "faster",
};
// The same keys by `KeyboardEvent.code`, for layouts such as Thai in which they produce other characters.
const KEYS_BY_CODE = {
  KeyK: "k",
  KeyF: "f",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Period: ".",
  Minus: "-",
  Equal: "=",
};

export function bindControls(root, { speed, scrubber, charts }, playback, flipBoard, keyboardScope) {
  const changeSpeed = (delta) => {
    speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + delta, speed.length - 1));
    playback.speed = Number(speed.value);
  };
  const actions = {
    toggle: () => playback.togglePlaying(),
    first: () => playback.seek(0),
    last: () => playback.seek(playback.timeline.lastIndex),
    slower: () => changeSpeed(-1),
    faster: () => changeSpeed(1),
    flip: flipBoard,
  };
  for (const unit of ["seed", "lap", "choice"]) {
    actions[`${unit}-previous`] = () => playback.seekByUnit(-1, unit);
    actions[`${unit}-next`] = () => playback.seekByUnit(1, unit);
  }

  changeSpeed(0);
  speed.addEventListener("change", () => changeSpeed(0));
  scrubber.addEventListener("input", () => playback.seek(scrubber.valueAsNumber, 90));
  root.addEventListener("click", ({ target }) => actions[target.closest("[data-action]")?.dataset.action]?.());

  const seekToPointer = ({ buttons, clientX, target }) => {
    const bounds = target.closest(".plot")?.getBoundingClientRect();
    if (buttons !== 1 || !bounds) return;
    const fraction = Math.max(0, Math.min((clientX - bounds.left) / bounds.width, 1));
    playback.seek(Math.round(fraction * playback.timeline.lastIndex), 90);
  };
  charts.addEventListener("pointerdown", seekToPointer);
  charts.addEventListener("pointermove", seekToPointer);

  keyboardScope.addEventListener("keydown", (event) => {
    const { target, key, code } = event;
    const action = ACTIONS_BY_KEY[key] ?? (/^[\x20-\x7e]$/.test(key) ? undefined : ACTIONS_BY_KEY[KEYS_BY_CODE[code]]);
    const targetHandlesKey =
      target.matches("input:not([type=range]), select, textarea, pre") ||
      (key === " " && target.matches("button, summary")) ||
      (key.startsWith("Arrow") && target === scrubber);
    if (!action || targetHandlesKey || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[action]();
  });
}
