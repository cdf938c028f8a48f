import { Badge, Group } from "@mantine/core";
import { type KeyboardEvent, useRef, useState } from "react";

import type { Schemas } from "@/api/client";
import { formatNumber } from "@/components/format";

import classes from "./data.module.css";
import type { Dataset } from "./draft";
import { type Edit, FIELDS, type Place, type Sample, type Selection, textAt } from "./edits";
import { VERDICT_LABELS } from "./SampleChecks";

const HEADERS = { time: "Time", condition: "Condition", replicate: "Replicate", batch: "Batch" };
const WIDTHS = { time: 76, condition: "17%", replicate: 80, batch: 76 };
const SIZES = { library_size: "Library size", size_factor: "Size factor" };

interface Props {
  dataset: Dataset;
  /** As edited, which may be a moment ahead of `dataset`. */
  samples: Sample[];
  verdicts: Schemas["Verdict"][];
  leftOut: string[];
  selection?: Selection;
  onSelect: (selection: Selection) => void;
  onEdit: (edit: Edit) => Promise<void>;
  onPaste: (text: string, at: Selection) => void;
  onFill: () => void;
  onUse: (name: string, used: boolean) => void;
}

/** The sample table, with a spreadsheet's keys: arrows, Enter, Shift to select, Ctrl+D. */
export function SampleGrid(props: Props) {
  const { dataset, samples, verdicts, leftOut, selection, onSelect, onPaste, onUse } = props;
  const body = useRef<HTMLTableSectionElement>(null);
  const shortNames = abridged(samples.map((sample) => sample.name));
  const sizes = (["library_size", "size_factor"] as const).filter((size) =>
    samples.some((sample) => sample[size]),
  );

  function onKeyDown(event: KeyboardEvent, { row, column }: Place) {
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    if (event.shiftKey && selection) {
      const end = Math.min(Math.max(selection.end + step, 0), samples.length - 1);
      onSelect({ ...selection, end });
    } else {
      const inputs = body.current?.rows[row + step]?.querySelectorAll("input");
      inputs?.[column + 1]?.focus();
    }
  }

  const isSelected = ({ row, column }: Place) =>
    selection?.column === column && (row - selection.row) * (row - selection.end) <= 0;

  return (
    <div className={classes.sheet}>
      <table aria-label="Sample table">
        <thead>
          <tr>
            <th style={{ width: 42 }}>Use</th>
            <th>Sample</th>
            {FIELDS.map((field) => (
              <th
                key={field}
                style={{ width: WIDTHS[field] }}
                data-numeric={field === "time" || undefined}
              >
                {HEADERS[field]}
              </th>
            ))}
            {[
              ...sizes.map((size) => SIZES[size]),
              dataset.value_kind === "counts" ? "Reads" : "Sum",
            ].map((header) => (
              <th key={header} style={{ width: 104 }} data-numeric>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body}>
          {samples.map((sample, row) => {
            const { name } = sample;
            const { included, total } = dataset.samples[row]!;
            const isLeftOut = leftOut.includes(name) || sample.included === false;
            const verdict = verdicts.find((each) => each.sample === name);
            return (
              <tr key={name} data-unused={!included || sample.time == null || undefined}>
                <td>
                  <input
                    type="checkbox"
                    aria-label={`Use ${name}`}
                    checked={!isLeftOut}
                    onChange={(event) => onUse(name, event.currentTarget.checked)}
                  />
                </td>
                <th scope="row" title={name}>
                  <Group gap={6} wrap="nowrap">
                    <span className={classes.name}>
                      <bdi>{shortNames[row]}</bdi>
                    </span>
                    {verdict && (
                      <Badge color="yellow" size="sm" flex="none" title={verdict.text}>
                        {VERDICT_LABELS[verdict.kind]}
                      </Badge>
                    )}
                    {!included && !isLeftOut && (
                      <Badge color="gray" size="sm" flex="none">
                        {total === 0 ? "empty" : "not chosen"}
                      </Badge>
                    )}
                  </Group>
                </th>
                {FIELDS.map((field, column) => (
                  <td
                    key={field}
                    className={classes.editable}
                    data-numeric={field === "time" || undefined}
                    data-selected={isSelected({ row, column }) || undefined}
                  >
                    <Cell
                      label={`${HEADERS[field]} of ${name}`}
                      text={textAt(samples, { row, column })}
                      placeholder={field === "time" ? "none" : undefined}
                      onEdit={(text) => props.onEdit({ row, column, text })}
                      onFocus={() => onSelect({ row, column, end: row })}
                      onReach={() => selection && onSelect({ ...selection, end: row })}
                      onKeyDown={(event) => onKeyDown(event, { row, column })}
                      onPaste={(text) => onPaste(text, selection ?? { row, column, end: row })}
                      onFill={props.onFill}
                      isInRange={selection?.end !== selection?.row}
                    />
                  </td>
                ))}
                {sizes.map((size) => (
                  <td key={size} data-numeric>
                    {formatNumber(sample[size], size === "size_factor" ? 3 : 0)}
                  </td>
                ))}
                <td data-numeric>
                  {formatNumber(total, dataset.value_kind === "continuous" ? 1 : 0)}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

/** File names without the folder and the extensions that they all have. */
function abridged(names: string[]): string[] {
  if (names.every((name) => name.length <= 32)) return names;
  const short = names.map((name) =>
    name.replace(/^.*[/\\]/, "…").replace(/(Aligned)?(\.[a-z]+)+$/i, "…"),
  );
  return new Set(short).size === names.length ? short : names;
}

interface CellProps {
  label: string;
  text: string;
  placeholder?: string;
  isInRange: boolean;
  onEdit: (text: string) => Promise<void>;
  onFocus: () => void;
  /** On a click with Shift. */
  onReach: () => void;
  onKeyDown: (event: KeyboardEvent) => void;
  onPaste: (text: string) => void;
  onFill: () => void;
}

function Cell({ label, text, placeholder, ...on }: CellProps) {
  const [typed, setTyped] = useState<string>();

  function commit() {
    if (typed === undefined || typed === text) return setTyped(undefined);
    // The table shows a refusal; here the cell only goes back to what the table holds.
    const settle = () => setTyped((now) => (now === typed ? undefined : now));
    on.onEdit(typed).then(settle, settle);
  }

  return (
    <input
      type="text"
      aria-label={label}
      placeholder={placeholder}
      autoComplete="off"
      spellCheck={false}
      value={typed ?? text}
      onChange={(event) => setTyped(event.currentTarget.value)}
      onBlur={commit}
      onFocus={(event) => (event.currentTarget.select(), on.onFocus())}
      onMouseDown={(event) => event.shiftKey && (event.preventDefault(), on.onReach())}
      onKeyDown={(event) => {
        const isFill = event.key === "d" && (event.ctrlKey || event.metaKey);
        if (event.key === "Escape") setTyped(undefined);
        if (isFill) {
          event.preventDefault();
          commit();
          on.onFill();
        }
        on.onKeyDown(event);
        if (event.key === "Enter" && document.activeElement === event.currentTarget) commit();
      }}
      onPaste={(event) => {
        const pasted = event.clipboardData.getData("text/plain");
        if (!/[\t\r\n]/.test(pasted) && !on.isInRange) return;
        event.preventDefault();
        setTyped(undefined);
        on.onPaste(pasted);
      }}
    />
  );
}
