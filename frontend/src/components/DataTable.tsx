import { Table, UnstyledButton } from "@mantine/core";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useState } from "react";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Aligns to the right. */
  numeric?: boolean;
  width?: number | string;
  /** Makes the column sortable. */
  sortBy?: (row: Row) => number | string;
}

export interface Sorting {
  by: string;
  descending: boolean;
}

interface HeaderProps {
  column: Pick<Column<never>, "header" | "numeric" | "width">;
  /** What the column is sorted by, if it can be. */
  sortKey?: string;
  sorting?: Sorting;
  onSort: (sorting: Sorting) => void;
}

export function HeaderCell({ column, sortKey, sorting, onSort }: HeaderProps) {
  const sorted = sortKey !== undefined && sorting?.by === sortKey;
  const descending = sorted && sorting.descending;
  const Arrow = descending ? ArrowDown : ArrowUp;
  return (
    <Table.Th
      ta={column.numeric ? "right" : "left"}
      w={column.width}
      fw={600}
      fz="xs"
      c="gray.7"
      aria-sort={sorted ? (descending ? "descending" : "ascending") : undefined}
    >
      {sortKey === undefined ? (
        column.header
      ) : (
        <UnstyledButton
          fz="inherit"
          fw="inherit"
          ta="inherit"
          onClick={() => onSort({ by: sortKey, descending: sorted && !descending })}
        >
          {column.header}
          {sorted && <Arrow style={{ width: 12, height: 12, margin: "0 0 -2px 3px" }} />}
        </UnstyledButton>
      )}
    </Table.Th>
  );
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  isSelected?: (row: Row) => boolean;
  /** Past this height the rows scroll under the header. */
  maxHeight?: number | string;
  /** Keeps to its width, however long the texts. */
  fixed?: boolean;
}

/** A table of up to some hundreds of rows. For a row that opens something, put a link in a cell. */
export function DataTable<Row>(props: Props<Row>) {
  const { label, columns, rows, isSelected, maxHeight, fixed } = props;
  const [sorting, setSorting] = useState<Sorting>();
  const key = columns.find((column) => column.header === sorting?.by)?.sortBy;
  const sign = sorting?.descending ? -1 : 1;
  const sorted = key ? rows.toSorted((a, b) => sign * compare(key(a), key(b))) : rows;
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must scroll it
    <div tabIndex={0} role="group" aria-label={label} style={{ maxHeight, overflow: "auto" }}>
      <Table
        aria-label={label}
        layout={fixed ? "fixed" : "auto"}
        stickyHeader
        highlightOnHover
        verticalSpacing={5}
      >
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <HeaderCell
                key={column.header}
                column={column}
                sortKey={column.sortBy && column.header}
                sorting={sorting}
                onSort={setSorting}
              />
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {sorted.map((row, index) => (
            <Table.Tr key={index} bg={isSelected?.(row) ? "ink.0" : undefined}>
              {columns.map((column) => (
                <Table.Td key={column.header} ta={column.numeric ? "right" : undefined}>
                  {column.cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

const collator = new Intl.Collator("en", { numeric: true });

function compare(a: number | string, b: number | string): number {
  return typeof a === "number" && typeof b === "number" ? a - b : collator.compare(`${a}`, `${b}`);
}
