import {
  Alert,
  Button,
  Group,
  NativeSelect,
  Pagination,
  Paper,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { api } from "@/api/client";
import { isActive } from "@/api/polling";
import { Choice } from "@/components/Choice";
import { plural } from "@/components/format";
import { PageTitle } from "@/components/PageTitle";
import { EmptyState, ErrorState, Loaded } from "@/components/States";
import { Account } from "@/features/signin/Account";
import { useAddress } from "@/shell/address";

import { AnalysisTable } from "./AnalysisTable";
import { EmptyTrashDialog, RenameDialog } from "./dialogs";
import { about, type Changes, type Entry, useChanges } from "./queries";

const PAGE_SIZE = 25;

export function Library() {
  const { params, change } = useAddress();
  const search = params.get("search") ?? "";
  const owner = params.get("owner") ?? undefined;
  const trashed = params.has("trash");
  const page = Math.max(1, Number.parseInt(params.get("page") ?? "") || 1);
  const list = api.useQuery(
    "get",
    "/api/v1/analyses",
    {
      params: {
        query: { search, owner, trashed, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE },
      },
    },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => (state.data?.analyses.some(isActive) ? 1000 : 15_000),
    },
  );
  const changes = useChanges();
  const [renaming, setRenaming] = useState<Entry>();
  const [emptying, setEmptying] = useState(false);
  const filter = (values: Record<string, string | undefined>) =>
    change({ ...values, page: undefined }, { replace: true });
  const searchSoon = useDebouncedCallback((text: string) => filter({ search: text }), 200);
  const total = list.data?.total ?? 0;
  const waiting = list.data?.analyses.find((entry) => entry.queue_position)?.message;

  function askToEmpty() {
    changes.trash.reset(); // its offer to undo is about to lapse
    setEmptying(true);
  }

  return (
    <Stack>
      <PageTitle
        title="Library"
        description={
          trashed && list.data
            ? `The trash keeps an analysis for ${plural(list.data.trash_days, "day")}.`
            : "Every analysis on this server, newest first."
        }
        actions={<Account />}
      />
      <Outcome changes={changes} />
      <Paper withBorder p="md">
        <Group mb="sm">
          <TextInput
            type="search"
            aria-label="Search"
            placeholder="Search titles, owners and file names"
            leftSection={<Search />}
            w={320}
            maxLength={200}
            defaultValue={search}
            onChange={(event) => searchSoon(event.currentTarget.value)}
          />
          <NativeSelect
            aria-label="Filter by owner"
            w={200}
            data={[{ value: "", label: "Any owner" }, ...(list.data?.owners ?? [])]}
            value={owner ?? ""}
            onChange={(event) => filter({ owner: event.currentTarget.value })}
          />
          <Choice
            label="Show"
            options={{ analyses: "Analyses", trash: "Trash" }}
            value={trashed ? "trash" : "analyses"}
            onChange={(shown) => filter({ trash: shown === "trash" ? "1" : undefined })}
          />
          <Text c="dimmed" ml="auto">
            {list.data && plural(total, "analysis", "analyses")}
            {waiting && ` · ${waiting}`}
          </Text>
          {trashed && total > 0 && (
            <Button variant="default" size="xs" onClick={askToEmpty}>
              Empty the trash
            </Button>
          )}
        </Group>
        <Loaded query={list}>
          {({ analyses }) =>
            total ? (
              <AnalysisTable entries={analyses} changes={changes} onRename={setRenaming} />
            ) : (
              <Nothing isFiltered={Boolean(search || owner)} trashed={trashed} />
            )
          }
        </Loaded>
        {(total > PAGE_SIZE || page > 1) && (
          <Pagination
            mt="sm"
            size="sm"
            withControls={false}
            total={Math.max(page, Math.ceil(total / PAGE_SIZE))}
            value={page}
            onChange={(next) => change({ page: next })}
          />
        )}
      </Paper>
      {renaming && <RenameDialog entry={renaming} onClose={() => setRenaming(undefined)} />}
      {emptying && <EmptyTrashDialog onClose={() => setEmptying(false)} />}
    </Stack>
  );
}

/** Why the last change failed, or the way to undo a deletion. It floats, so no row moves. */
function Outcome({ changes: { cancel, trash, restore } }: { changes: Changes }) {
  const failed = [cancel, trash, restore].find((mutation) => mutation.error);
  const deleted = trash.data;
  if (failed) return <ErrorState error={failed.error} />;
  if (!deleted) return null;
  return (
    <Paper withBorder shadow="md" pos="fixed" bottom={24} left={24} maw={560} style={{ zIndex: 5 }}>
      <Alert bg="white" withCloseButton closeButtonLabel="Dismiss" onClose={trash.reset}>
        <Group wrap="nowrap" pr="sm">
          <Text lineClamp={2}>“{deleted.title}” is in the trash.</Text>
          <Button
            variant="default"
            size="compact-xs"
            flex="none"
            onClick={() => restore.mutate(about(deleted), { onSuccess: trash.reset })}
          >
            Undo
          </Button>
        </Group>
      </Alert>
    </Paper>
  );
}

function Nothing({ isFiltered, trashed }: { isFiltered: boolean; trashed: boolean }) {
  if (isFiltered) return <EmptyState title="No analysis matches" />;
  if (trashed) return <EmptyState title="The trash is empty" />;
  return (
    <EmptyState
      title="There are no analyses yet"
      action={
        <Button component={Link} to="/">
          Start one
        </Button>
      }
    >
      Each one that you run is kept here, with a link that lasts.
    </EmptyState>
  );
}
