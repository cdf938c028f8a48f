import { Anchor, Button, Group, Paper, Stack, Text, TextInput } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Download, Search } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { Choice } from "@/components/Choice";
import { plural } from "@/components/format";
import { EmptyState, ErrorState, Loaded } from "@/components/States";
import { ClusterSelect } from "@/results/ClusterSelect";
import { useSelection } from "@/results/selection";
import { useAddress, useOption } from "@/shell/address";

import { CopyIds } from "./CopyIds";
import { CoreNote, useShown } from "./core";
import { ListButton, ListSummary } from "./GeneList";
import { GeneTable, SORT_KEYS } from "./GeneTable";
import { type GeneQuery, useGeneSearch } from "./queries";
import { ResponseControls, useDifferingFilter } from "./responses";

export function Genes() {
  const { cluster, subcluster, genes } = useSelection();
  const { params, change } = useAddress();
  const [search, setSearch] = useOption("search", "");
  // The address lags behind the keys.
  const [typing, setTyping] = useState<string>();
  const shown = useShown();
  const sort = SORT_KEYS.find((key) => key === params.get("sort"));
  const descending = params.has("descending");
  const differing = useDifferingFilter();
  const filter: GeneQuery = {
    search,
    cluster,
    subcluster,
    genes,
    ...shown.filter,
    sort,
    descending,
    ...differing,
  };
  const matches = useGeneSearch(filter);
  const first = useQuery({ ...matches.page(0), placeholderData: keepPreviousData });
  const download = useMutation({ mutationFn: async () => save(await matches.text("tsv")) });
  const clear = { search: undefined, cluster: undefined, genes: undefined, show: undefined };

  return (
    <Paper withBorder p="md">
      <Stack gap="sm">
        <Group gap="8px 12px">
          <TextInput
            type="search"
            size="xs"
            w={210}
            maxLength={200}
            aria-label="Search by id or symbol"
            placeholder="Search by id or symbol"
            leftSection={<Search />}
            value={typing ?? search}
            onChange={({ currentTarget: { value } }) => {
              setTyping(value);
              setSearch(value);
            }}
            onBlur={() => setTyping(undefined)}
          />
          <ListButton />
          <ClusterSelect />
          <Choice label="Show" {...shown.choice} />
          <ResponseControls />
          <Group gap="xs" ml="auto">
            <Text size="xs" c="dimmed" role="status">
              {first.data && plural(first.data.total, "gene")}
            </Text>
            <CopyIds filter={filter} label="Copy ids" />
            <Button
              variant="default"
              size="xs"
              leftSection={<Download />}
              loading={download.isPending}
              onClick={() => download.mutate()}
            >
              Download TSV
            </Button>
          </Group>
        </Group>
        {download.error && <ErrorState error={download.error} />}
        <Loaded query={first} height={420}>
          {(page) => (
            <>
              {genes && <ListSummary page={page} />}
              {page.total > 0 ? (
                <GeneTable
                  filter={filter}
                  first={page}
                  sorting={sort ? { by: sort, descending } : undefined}
                  onSort={(next) =>
                    change(
                      { sort: next.by, descending: next.descending || undefined },
                      { replace: true },
                    )
                  }
                />
              ) : (
                <EmptyState
                  title="No gene matches"
                  action={
                    <Button
                      variant="default"
                      size="xs"
                      onClick={() => change({ ...clear, differ: undefined })}
                    >
                      Show all genes
                    </Button>
                  }
                >
                  {cluster !== undefined && <Elsewhere page={page} />}
                </EmptyState>
              )}
            </>
          )}
        </Loaded>
        <CoreNote />
      </Stack>
    </Paper>
  );
}

/** A search must not seem to have lost a gene that is only in another cluster. */
function Elsewhere({ page }: { page: Schemas["GenePage"] }) {
  const { linkTo } = useSelection();
  const n = Object.values(page.by_cluster).reduce((sum, count) => sum + count, page.n_set_aside);
  return (
    n > 0 && (
      <Anchor component={Link} to={linkTo({ cluster: undefined })}>
        Show {plural(n, "match", "matches")} outside this cluster
      </Anchor>
    )
  );
}

function save(table: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([table], { type: "text/tab-separated-values" }));
  link.download = "genes.tsv";
  link.click();
  URL.revokeObjectURL(link.href);
}
