export interface Frame {
  /** The player in each cell, row by row from the top. */
  grid: (number | null)[][];
  /** Columns count from 1. */
  moves: number[];
  legal: number[];
  /** The [row, column] of each stone in a line of four. */
  four: [number, number][];
}

export const PALETTE = [1, 2];
export const COLOURS = ["Red", "Yellow"];
export const widthOf = (frame: Frame) => frame.grid[0]?.length ?? 0;

/** The row in which a stone would come to rest. */
export const landing = (frame: Frame, column: number) =>
  frame.grid.findLastIndex((row) => row[column - 1] === null);
