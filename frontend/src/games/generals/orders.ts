/** Selecting tiles and queueing moves, as the game's own page does it. */

import type { Controls } from "../renderer";
import { isStructure, price } from "./competition";
import { type Direction, exits, type Frame, GENERAL, type Move, neighbour } from "./frame";

type Command = { do: "move"; move: Move } | { do: "undo" } | { do: "clear" };

/** Keys can come faster than the page is drawn, so this keeps its own state. */
export class Orders {
  selected: number | null = null;
  half = false;
  queue: Move[] = [];

  constructor(
    private frame: Frame,
    private controls?: Controls,
  ) {}

  /** The queue is the server's, with the commands that it has not answered yet on top. */
  update(frame: Frame, controls: Controls | undefined): void {
    const joined = controls && !this.controls;
    [this.frame, this.controls, this.queue] = [frame, controls, [...frame.queue]];
    for (const command of controls?.pending ?? []) this.apply(command as Command);
    if (!controls) this.select(null);
    else if (joined) this.select(this.queue.at(-1)?.[1] ?? this.general());
  }

  general(): number | null {
    const { owner, marks } = this.frame;
    const mine = (tile: number) => owner[tile] === this.controls?.seat;
    const tile = Array.from(marks).findIndex((mark, index) => mark & GENERAL && mine(index));
    return tile < 0 ? null : tile;
  }

  select(tile: number | null): void {
    [this.selected, this.half] = [tile, false];
  }

  /** A neighbour of the selected tile is moved to, and the tile itself toggles half. */
  tap(tile: number | null): void {
    if (tile !== null && tile === this.selected) {
      if (this.half) this.select(null);
      else this.toggleHalf();
    } else if (tile === null || !this.moveTo(tile)) {
      this.select(tile !== null && this.frame.owner[tile] === this.controls?.seat ? tile : null);
    }
  }

  step(direction: Direction): void {
    if (this.selected === null) this.select(this.general());
    else this.moveTo(neighbour(this.frame, this.selected, direction));
  }

  /** Move the selection without moving an army, for those who have no pointer. */
  glide(direction: Direction): void {
    if (this.selected === null) this.select(this.general());
    else this.select(neighbour(this.frame, this.selected, direction) ?? this.selected);
  }

  toggleHalf(): void {
    this.half = !this.half && this.selected !== null;
  }

  /** Of a castle on the selected tile, if one can stand there. */
  price(): number | null {
    const { frame, selected, controls } = this;
    if (!frame.competition || selected === null || !controls) return null;
    return isStructure(frame, selected) ? null : price(frame, controls.seat, selected);
  }

  /** Moves that are still queued may bring the tile or its army, so then it is not checked. */
  canBuild(): boolean {
    const { frame, selected, queue } = this;
    const cost = this.price();
    if (cost === null || selected === null) return false;
    if (queue.some(([source, target]) => source === selected && target === selected)) return false;
    const affordable = (frame.army[selected] ?? 0) >= cost;
    return queue.length > 0 || (frame.owner[selected] === this.controls?.seat && affordable);
  }

  build(): void {
    if (this.selected === null || !this.canBuild()) return;
    this.send({ do: "move", move: [this.selected, this.selected] });
    this.half = false;
  }

  undo(): void {
    this.retract(this.queue.at(-1), { do: "undo" });
  }

  clear(): void {
    this.retract(this.queue[0], { do: "clear" });
  }

  private retract(earliest: Move | undefined, command: Command): void {
    if (!earliest) return;
    this.send(command);
    this.select(earliest[0]);
  }

  private moveTo(target: number | null): boolean {
    const source = this.selected;
    if (source === null || target === null) return false;
    if (!exits(this.frame, source).includes(target)) return false;
    this.send({ do: "move", move: [source, target, this.half] });
    this.select(target);
    return true;
  }

  private send(command: Command): void {
    this.apply(command);
    this.controls?.send(command);
  }

  private apply(command: Command): void {
    if (command.do === "move") this.queue.push(command.move);
    else if (command.do === "undo") this.queue.pop();
    else this.queue = [];
  }
}
