// Put the page together.
import { showCard } from "./card.js";
import { CloseUp } from "./close-up.js";
import { bindKeys, showHints } from "./keys.js";
import { reveal } from "./moving.js";
import { showHeader, showLists } from "./panels.js";
import { playhead } from "./player.js";
import { changed, complain, onChange, state } from "./state.js";
import { start } from "./study.js";
import { Overview, Timeline } from "./timeline.js";

const FOLLOW_SECONDS = 0.5; // between paintings while listening; the playhead moves every frame

const strips = [new CloseUp(), new Timeline(), new Overview()];
let isFollowing = false;

function followSound() {
  const time = playhead();
  strips.forEach((strip) => strip.movePlayhead(time));
  if (state.isListening && time === null) {
    state.isListening = false;
    changed();
  } else if (state.isListening) {
    reveal(time);
    if (Math.abs(time - state.cursor) >= FOLLOW_SECONDS) {
      state.cursor = time;
      changed();
    }
  }
  isFollowing = time !== null;
  if (isFollowing) requestAnimationFrame(followSound);
}

[showHeader, showCard, showHints, showLists].forEach(onChange);
onChange(() => strips.forEach((strip) => strip.paint()));
onChange(() => isFollowing || followSound());
bindKeys();
addEventListener("beforeunload", (event) => state.recording?.isSaving && event.preventDefault());
addEventListener("unhandledrejection", (event) => complain(event.reason));
start().catch(complain);
