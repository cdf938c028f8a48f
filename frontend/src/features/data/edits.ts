import type { Schemas } from "@/api/client";

export type Sample = Schemas["Sample"];

export const FIELDS = ["time", "condition", "replicate", "batch"] as const;

/** A cell of the sample table. `column` is a position in FIELDS. */
export interface Place {
  row: number;
  column: number;
}

export interface Edit extends Place {
  text: string;
}

/** The cells of one column from the one that has the focus to the one that Shift reached. */
export interface Selection extends Place {
  end: number;
}

export function textAt(samples: Sample[], { row, column }: Place): string {
  return String(samples[row]?.[FIELDS[column]!] ?? "");
}

/** The top selected cell copied through the selection or, if it is alone, to the last row. */
export function fillDown(samples: Sample[], { row, column, end }: Selection): Edit[] {
  const top = Math.min(row, end);
  const bottom = row === end ? samples.length - 1 : Math.max(row, end);
  const text = textAt(samples, { row: top, column });
  return Array.from({ length: bottom - top }, (_, step) => ({ row: top + step + 1, column, text }));
}

export function pastedRows(text: string): string[][] {
  return text
    .replace(/(\r?\n)+$/, "")
    .split(/\r\n?|\n/)
    .map((line) => line.split("\t").map((cell) => cell.trim()));
}

/** Whether a paste is a whole sample sheet with its header, which is the server's to read. */
export function isSheet(samples: Sample[], [head = [], ...body]: string[][]): boolean {
  const names = new Set(samples.map((sample) => sample.name));
  const isNamed = (cells: string[]) => cells.some((cell) => names.has(cell));
  return head.length > 1 && !isNamed(head) && body.some(isNamed);
}

/** Rows that begin with a sample's name go to that sample. Others fill the cells from `at` on. */
export function pasteEdits(samples: Sample[], rows: string[][], at: Selection): Edit[] {
  const rowOf = new Map(samples.map((sample, row) => [sample.name, row]));
  const byName = rows.some((cells) => cells.length > 1 && rowOf.has(cells[0]!));
  const top = Math.min(at.row, at.end);
  const isOneCell = rows.length === 1 && rows[0]!.length === 1;
  const block = isOneCell
    ? Array.from({ length: Math.abs(at.end - at.row) + 1 }, () => rows[0]!)
    : rows;
  if (!byName && top + block.length > samples.length) {
    throw new Error(
      `You pasted ${block.length} rows where there is room for ${samples.length - top}. ` +
        "Leave out any header, or copy the sample names along with the values.",
    );
  }
  const edits = block.flatMap((cells, step) => {
    const row = byName ? rowOf.get(cells[0]!) : top + step;
    if (row === undefined && !cells.some(Boolean)) return [];
    if (row === undefined) throw new Error(`Nothing was pasted: no sample is named "${cells[0]}".`);
    return cells
      .slice(byName ? 1 : 0)
      .map((text, offset) => ({ row, column: at.column + offset, text }));
  });
  const spilled = edits.find(({ column, text }) => column >= FIELDS.length && text);
  if (spilled) throw new Error(`Nothing was pasted: there is no column for "${spilled.text}".`);
  return edits.filter(({ column }) => column < FIELDS.length);
}

/** `times` holds what the server made of each edit of the time column, in order. */
export function applyEdits(samples: Sample[], edits: Edit[], times: (number | null)[]): Sample[] {
  const next = samples.map((sample) => ({ ...sample }));
  const parsed = times.values();
  for (const { row, column, text } of edits) {
    const field = FIELDS[column]!;
    if (field === "time") next[row]!.time = parsed.next().value;
    else next[row]![field] = text.trim() || null;
  }
  return next;
}
