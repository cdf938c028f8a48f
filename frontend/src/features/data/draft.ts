import { useSessionStorage } from "@mantine/hooks";
import { useState } from "react";

import type { Schemas } from "@/api/client";
import type { Settings } from "@/features/run/RunPanel";

export type Dataset = Schemas["DatasetView"];

/** The settings being put together for a run. They survive a reload, and each step can be undone. */
export interface Draft {
  settings: Settings;
  /** Changes some settings; undefined brings back a default. */
  change: (changes: Settings) => void;
  replace: (settings: Settings) => void;
  undo?: () => void;
}

export function useDraft(key: string, initial: Settings): Draft {
  const [settings, store] = useSessionStorage<Settings>({
    key: `tempomix.draft.${key}`,
    defaultValue: initial,
    getInitialValueInEffect: false,
  });
  const [history, setHistory] = useState<Settings[]>([]);

  function replace(next: Settings) {
    setHistory([...history.slice(-50), settings]);
    store(next);
  }

  function undo() {
    store(history.at(-1) ?? initial);
    setHistory(history.slice(0, -1));
  }

  return {
    settings,
    change: (changes) => replace({ ...settings, ...changes }),
    replace,
    undo: history.length > 0 ? undo : undefined,
  };
}

/** What refers to samples by name, and so cannot outlast a change of which columns they are. */
export const NO_SAMPLE_SETTINGS: Settings = {
  design: undefined,
  leave_out: undefined,
  conditions: undefined,
  reference: undefined,
};

const READING = [
  "values",
  "transpose",
  "decimal_mark",
  "sum_duplicates",
  "length_correction",
  "annotation_columns",
  "sample_columns",
  "design",
  "accept_design",
  "time_unit",
  "stages",
  "conditions",
  "reference",
  "leave_out",
  "swaps",
  "normalize",
  "control_genes",
  "model",
] as const;

const FILTERING = [
  "all_genes",
  "genes",
  "min_count",
  "fdr",
  "min_fold_change",
  "adjust_batch",
  "transform",
] as const;

function only(settings: Settings, names: readonly (keyof Settings)[]): Settings {
  return Object.fromEntries(names.map((name) => [name, settings[name] ?? undefined]));
}

/** Each view is given just the settings that bear on it, so that others do not redraw it. */
export const readingOf = (settings: Settings) => only(settings, READING);
export const filteringOf = (settings: Settings) => only(settings, FILTERING);

export function withSampleUsed(settings: Settings, name: string, used: boolean): Settings {
  const others = (settings.leave_out ?? []).filter((other) => other !== name);
  return {
    leave_out: used ? others : [...others, name],
    design: settings.design?.map((row) => (row.name === name ? { ...row, included: true } : row)),
  };
}
