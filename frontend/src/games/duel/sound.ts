/** Every sound is made here from tones and noise, and comes from where the thing happened. */

import type { Cue } from "./cues";
import type { Vector } from "./frame";

/** A wave that glides from one pitch to another as it dies away. Noise is filtered to that pitch. */
type Voice = [wave: OscillatorType | "noise", from: number, to: number, secs: number, gain: number];

const SOUNDS: Record<Cue["kind"], (weight: number) => Voice[]> = {
  spawn: () => [["sine", 880, 1320, 0.18, 0.08]],
  grab: () => [["triangle", 330, 520, 0.06, 0.25]],
  fire: (weight) => [
    ["sawtooth", 1100 - 900 * weight, 160 - 110 * weight, 0.12 + 0.3 * weight, 0.18],
    ["noise", 3000, 800, 0.06, 0.25],
  ],
  throw: () => [["noise", 500, 2200, 0.22, 0.6]],
  burst: () => [
    ["noise", 900, 90, 0.55, 1],
    ["sine", 110, 35, 0.45, 0.6],
  ],
  block: () => [
    ["triangle", 1250, 1200, 0.25, 0.25],
    ["sine", 1870, 1800, 0.18, 0.15],
  ],
  barrier: () => [["triangle", 180, 540, 0.3, 0.25]],
  hit: (weight) => [
    ["sine", 190, 50, 0.15 + 0.2 * weight, 0.5 + 0.4 * weight],
    ["noise", 1400, 300, 0.1, 0.6],
  ],
  bell: () => [
    ["sine", 523, 523, 1.4, 0.25],
    ["sine", 1444, 1444, 0.7, 0.08],
  ],
};
const [ATTACK, SILENT, VOLUME] = [0.005, 0.001, 0.6];
/** Metres within which a sound has its full volume. */
const NEAR = 2.5;

export class Sound {
  private readonly context = new AudioContext();
  private readonly limiter = new DynamicsCompressorNode(this.context);
  private readonly noise = this.context.createBuffer(1, 44_100, 44_100);

  /** A browser stays silent until the page has been touched. */
  constructor(signal: AbortSignal) {
    const samples = this.noise.getChannelData(0);
    samples.set(samples.map(() => 2 * Math.random() - 1));
    this.limiter
      .connect(new GainNode(this.context, { gain: VOLUME }))
      .connect(this.context.destination);
    for (const type of ["click", "keydown"])
      addEventListener(type, () => this.context.resume(), { signal });
    signal.addEventListener("abort", () => this.context.close());
  }

  /** `at` is as the listener has it: +x to the right, and -z ahead. */
  play({ kind, weight = 0 }: Cue, at: Vector = [0, 0, -1]): void {
    const { context } = this;
    if (context.state !== "running") return;
    const [positionX, positionY, positionZ] = at;
    const place = { positionX, positionY, positionZ, refDistance: NEAR };
    const panner = new PannerNode(context, place);
    panner.connect(this.limiter);
    for (const voice of SOUNDS[kind](weight)) this.synthesize(voice).connect(panner);
  }

  private synthesize([wave, from, to, seconds, gain]: Voice): AudioNode {
    const { context } = this;
    const [start, end] = [context.currentTime, context.currentTime + seconds];
    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(gain, start + ATTACK);
    envelope.gain.exponentialRampToValueAtTime(SILENT, end);
    const pitched =
      wave === "noise"
        ? new BiquadFilterNode(context, { type: "bandpass" })
        : new OscillatorNode(context, { type: wave });
    pitched.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
    const source =
      pitched instanceof OscillatorNode
        ? pitched
        : new AudioBufferSourceNode(context, { buffer: this.noise });
    if (source !== pitched) source.connect(pitched);
    source.start(start);
    source.stop(end);
    return pitched.connect(envelope);
  }
}
