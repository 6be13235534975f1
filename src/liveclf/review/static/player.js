// Play any stretch of a recording, a few seconds at a time.

const PIECE_SECONDS = 6;
const FADE_SECONDS = 0.003; // against a click at each end
const PEAK = 0.7;
const MOST_GAIN = 10;

let context;
let playing = null;

/** Ahead of the first word, since opening the sound card takes a while. */
export function prepare(rate) {
  context ??= new AudioContext({ sampleRate: rate });
}

/** Browsers play nothing until a key has been pressed. */
export function mayPlay() {
  return context.state === "running" || navigator.userActivation.hasBeenActive;
}

/** Where the sound has come to, or null in silence. */
export function playhead() {
  if (!playing) return null;
  const elapsed = playing.beganAt === undefined ? 0 : context.currentTime - playing.beganAt;
  return Math.min(playing.start + Math.max(0, elapsed), playing.end);
}

export function stop() {
  playing?.sources.forEach((source) => source.stop());
  playing = null;
}

/** Resolves when the sound has been sent to the loudspeaker, but for a long stretch's rest. */
export async function play(tiles, { start, end }) {
  stop();
  context.resume();
  playing = { tiles, start: Math.max(0, start), end, gain: MOST_GAIN, sources: new Set() };
  await schedule(playing, playing.start);
}

async function schedule(run, from) {
  const until = Math.min(run.end, from + PIECE_SECONDS);
  const samples = await run.tiles.samples({ start: from, end: until }).catch((error) => {
    if (playing === run) stop();
    throw error;
  });
  if (playing !== run) return;
  const isLast = until === run.end;
  const source = sourceOf(run, samples, from === run.start, isLast);
  // If this piece comes late, the playhead waits with it.
  const offset = from - run.start;
  run.beganAt = Math.max(run.beganAt ?? -Infinity, context.currentTime - offset);
  source.start(run.beganAt + offset);
  const isOnlyOne = run.sources.size === 0;
  run.sources.add(source);
  source.onended = () => {
    run.sources.delete(source);
    if (playing !== run) return;
    if (isLast) playing = null;
    else run.fetchNext?.();
  };
  // One piece is always waiting behind the one that sounds.
  run.fetchNext = () => {
    run.fetchNext = null;
    if (!isLast) schedule(run, until);
  };
  if (isOnlyOne) run.fetchNext();
}

/** Quiet speech is made louder. Within one run the gain only falls, so that pauses stay quiet. */
function sourceOf(run, samples, fadesIn, fadesOut) {
  let peak = 0;
  for (let i = 0; i < samples.length; i++) peak = Math.max(peak, Math.abs(samples[i]));
  run.gain = Math.min(run.gain, PEAK / peak);
  for (let i = 0; i < samples.length; i++) samples[i] *= run.gain;
  const fade = Math.min(samples.length, Math.round(FADE_SECONDS * context.sampleRate));
  for (let i = 0; i < fade; i++) {
    if (fadesIn) samples[i] *= i / fade;
    if (fadesOut) samples[samples.length - 1 - i] *= i / fade;
  }
  const buffer = context.createBuffer(1, samples.length, context.sampleRate);
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  return source;
}
