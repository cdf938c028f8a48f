import { Anchor, Badge, Table, Text } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, useEffect, useMemo, useRef } from "react";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { type Column, HeaderCell, type Sorting } from "@/components/DataTable";
import { formatNumber, formatPValue } from "@/components/format";
import { ErrorState } from "@/components/States";
import { ClusterLabel } from "@/results/ClusterLabel";
import { useHasCore } from "@/results/core";
import { useSelection } from "@/results/selection";

import classes from "./GeneTable.module.css";
import { type Gene, type GeneQuery, PAGE_SIZE, useGeneSearch } from "./queries";
import { RESPONSE_KEYS, useChosenColumns } from "./responses";

const ROW_HEIGHT = 30;

const COLUMNS: (Column<Gene> & { key?: GeneQuery["sort"] })[] = [
  { key: "gene", header: "Gene", cell: (gene) => <GeneLink gene={gene} /> },
  {
    key: "symbol",
    header: "Symbol",
    width: "15%",
    cell: (gene) => <span title={gene.symbol ?? undefined}>{gene.symbol}</span>,
  },
  {
    key: "cluster",
    header: "Cluster",
    width: "13%",
    cell: (gene) =>
      gene.cluster ? <ClusterLabel cluster={gene.cluster} subcluster={gene.subcluster} /> : "–",
  },
  { header: "Status", width: 124, cell: (gene) => <Status gene={gene} /> },
  {
    key: "posterior",
    header: "Posterior",
    numeric: true,
    width: "10%",
    cell: (gene) => formatNumber(gene.posterior, 3),
  },
  {
    key: "stability",
    header: "Stability",
    numeric: true,
    width: "9%",
    cell: (gene) => formatNumber(gene.stability, 2),
  },
  {
    key: "correlation",
    header: "Correlation with curve",
    numeric: true,
    width: "12%",
    cell: (gene) => formatNumber(gene.correlation, 2),
  },
  {
    key: "log2_range",
    header: "Range (log2)",
    numeric: true,
    width: "8%",
    cell: (gene) => formatNumber(gene.log2_range, 2),
  },
  {
    key: "q_value",
    header: "q-value of change",
    numeric: true,
    width: "10%",
    cell: (gene) => formatPValue(gene.q_value),
  },
];

const WITHOUT_SYMBOL = COLUMNS.filter((column) => column.key !== "symbol");

export const SORT_KEYS = [...COLUMNS.map((column) => column.key), ...RESPONSE_KEYS];

interface Props {
  filter: GeneQuery;
  first: Schemas["GenePage"];
  sorting?: Sorting;
  onSort: (sorting: Sorting) => void;
}

/** Only the rows in view are drawn, and only their pages fetched. */
export function GeneTable({ filter, first, sorting, onSort }: Props) {
  const { gene: selected } = useSelection();
  const search = useGeneSearch(filter);
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- the React compiler is not in use
  const virtualizer = useVirtualizer({
    count: first.total,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const rows = virtualizer.getVirtualItems().map((item) => item.index);
  const pageOf = (row: number) => Math.floor(row / PAGE_SIZE);
  const numbers = [...new Set(rows.map(pageOf))].filter((page) => page > 0);
  const pages = useQueries({ queries: numbers.map(search.page) });
  const failed = pages.find((page) => page.error);
  const hasCore = useHasCore();
  const usual = useMemo(
    () =>
      (first.has_symbols ? COLUMNS : WITHOUT_SYMBOL).filter(
        ({ key }) => hasCore || key !== "stability",
      ),
    [first.has_symbols, hasCore],
  );
  const columns = useChosenColumns(usual);

  const order = JSON.stringify(filter);
  useEffect(() => void scroller.current?.scrollTo(0, 0), [order]);

  return (
    <>
      {failed && <ErrorState error={failed.error} onRetry={() => failed.refetch()} />}
      <div ref={scroller} className={classes.scroller}>
        <Table
          aria-label="Genes"
          aria-rowcount={first.total + 1}
          className={classes.table}
          layout="fixed"
          stickyHeader
          highlightOnHover
        >
          <Table.Thead>
            <Table.Tr aria-rowindex={1}>
              {columns.map((column) => (
                <HeaderCell
                  key={column.header}
                  column={column}
                  sortKey={column.key ?? undefined}
                  sorting={sorting}
                  onSort={onSort}
                />
              ))}
            </Table.Tr>
          </Table.Thead>
          <tbody>
            <tr aria-hidden style={{ height: (rows[0] ?? 0) * ROW_HEIGHT }} />
            {rows.map((row) => {
              const page = pageOf(row) ? pages[numbers.indexOf(pageOf(row))]?.data : first;
              const gene = page?.genes[row % PAGE_SIZE];
              const isSelected = gene !== undefined && gene.row === selected;
              return <Row key={row} index={row} {...{ gene, columns, isSelected }} />;
            })}
            <tr
              aria-hidden
              style={{ height: (first.total - 1 - (rows.at(-1) ?? 0)) * ROW_HEIGHT }}
            />
          </tbody>
        </Table>
      </div>
    </>
  );
}

interface RowProps {
  index: number;
  /** Undefined while its page loads. */
  gene?: Gene;
  columns: Column<Gene>[];
  isSelected: boolean;
}

const Row = memo(function Row({ index, gene, columns, isSelected }: RowProps) {
  return (
    <tr
      aria-rowindex={index + 2}
      data-selected={isSelected || undefined}
      style={{ height: ROW_HEIGHT }}
    >
      {columns.map((column) => (
        <td key={column.header} data-numeric={column.numeric}>
          {gene && column.cell(gene)}
        </td>
      ))}
    </tr>
  );
});

export function GeneLink({ gene, text = gene.gene }: { gene: Gene; text?: string }) {
  const { linkTo } = useSelection();
  return (
    <Anchor component={Link} to={linkTo({ gene: gene.row })} underline="hover" title={gene.gene}>
      {text}
    </Anchor>
  );
}

function Status({ gene }: { gene: Gene }) {
  if (gene.fits_no_cluster && gene.cluster) return <Badge color="yellow">fits no cluster</Badge>;
  return (
    <Text span c="dimmed">
      {gene.status}
    </Text>
  );
}
