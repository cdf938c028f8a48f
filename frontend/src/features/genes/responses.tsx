import { Group, NativeSelect } from "@mantine/core";
import { useMemo } from "react";

import { Choice } from "@/components/Choice";
import type { Column } from "@/components/DataTable";
import { formatNumber, formatPValue } from "@/components/format";
import { useClusters, useFit } from "@/results/fit";
import { useTimes } from "@/results/times";
import { useOption } from "@/shell/address";

import type { Gene, GeneQuery } from "./queries";

type GeneColumn = Column<Gene> & { key?: GeneQuery["sort"] };

const COLUMN_SETS = { clustering: "Clustering", response: "Response" };
const TESTS = { q_interaction: "interaction", q_condition: "condition" };
const IN_EVERY_SET = new Set<GeneColumn["key"]>(["gene", "symbol", "cluster"]);

export const RESPONSE_KEYS = [
  "log2_fold_change",
  "peak_time",
  "half_time",
  "peak_condition",
  "response",
  "q_time",
  "q_condition",
  "q_interaction",
] as const;

/** How far and when a gene moves, and its tests. */
function useResponseColumns(): GeneColumn[] {
  const { has_folds, conditions } = useClusters().data ?? {};
  const hasReference = useFit().analysis.reference !== null;
  const times = useTimes();
  return useMemo(() => {
    const measure = (key: GeneColumn["key"], header: string, cell: GeneColumn["cell"]) => ({
      key,
      header,
      cell,
      numeric: true,
      width: 88,
    });
    const test = (key: keyof typeof TESTS | "q_time", name: string) => ({
      ...measure(key, `q-value of ${name}`, (gene) => formatPValue(gene[key])),
      width: 92,
    });
    const condition: GeneColumn = {
      key: "peak_condition",
      header: "Moves most in",
      width: 88,
      cell: ({ peak_condition: name }) => <span title={name ?? undefined}>{name ?? "–"}</span>,
    };
    return [
      measure(
        "log2_fold_change",
        has_folds ? "Largest log2 fold change" : "Largest change",
        (gene) => formatNumber(gene.log2_fold_change, 2),
      ),
      measure("peak_time", times.titled("Peak time"), (gene) => times.format(gene.peak_time)),
      measure("half_time", times.titled("Half time"), (gene) => times.format(gene.half_time, 3)),
      ...(conditions && conditions.length > 1 ? [condition] : []),
      { key: "response", header: "Response", width: 92, cell: (gene) => gene.response ?? "–" },
      test("q_time", "time"),
      ...(hasReference
        ? [test("q_condition", "condition"), test("q_interaction", "interaction")]
        : []),
    ];
  }, [has_folds, conditions, hasReference, times]);
}

/** The columns of the set that is chosen, as all of them together fit no screen. */
export function useChosenColumns(usual: GeneColumn[]): GeneColumn[] {
  const [chosen] = useOption("columns", "clustering", COLUMN_SETS);
  const responses = useResponseColumns();
  return useMemo(() => {
    if (chosen === "clustering") return usual;
    const kept = usual.filter(({ key }) => IN_EVERY_SET.has(key));
    const narrow = kept.map((column) => ({
      ...column,
      width: column.key === "cluster" ? 84 : 124,
    }));
    return [...narrow, ...responses];
  }, [chosen, usual, responses]);
}

/** The same measures by name, for the view of one gene. */
export function useResponseFacts(gene: Gene) {
  const known = useResponseColumns().filter(({ key }) => gene[key!] !== null);
  return Object.fromEntries(known.map(({ header, cell }) => [header, cell(gene)]));
}

function useDiffering() {
  const { reference, settings } = useFit().analysis;
  const [test, setTest] = useOption<keyof typeof TESTS | "">("differ", "", reference ? TESTS : {});
  return { test, setTest, fdr: settings.fdr, isOffered: reference !== null };
}

export function useDifferingFilter(): GeneQuery {
  const { test, fdr } = useDiffering();
  return test ? { [`max_${test}`]: fdr } : {};
}

export function ResponseControls() {
  const [columns, setColumns] = useOption("columns", "clustering", COLUMN_SETS);
  const { test, setTest, fdr, isOffered } = useDiffering();
  return (
    <Group gap="8px 12px">
      <Choice label="Columns" options={COLUMN_SETS} value={columns} onChange={setColumns} />
      {isOffered && (
        <NativeSelect
          size="xs"
          aria-label="Difference between conditions"
          data={[
            { value: "", label: "Differing between conditions or not" },
            { value: "q_condition", label: `Differing at some time (condition, q ≤ ${fdr})` },
            { value: "q_interaction", label: `Differing in shape (interaction, q ≤ ${fdr})` },
          ]}
          value={test}
          onChange={({ currentTarget: { value } }) => setTest(value as typeof test)}
        />
      )}
    </Group>
  );
}
