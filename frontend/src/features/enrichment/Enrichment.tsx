import { Alert, Button, Group, NativeSelect, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";

import { Choice } from "@/components/Choice";
import { Section } from "@/components/Section";
import { EmptyState, Loaded } from "@/components/States";
import { CoreChoice } from "@/results/CoreChoice";
import { hasStability, useFit } from "@/results/fit";

import { BACKGROUNDS, RATES, UNITS, useGeneSets } from "./choice";
import { Collections, UploadButton } from "./Collections";
import { Findings } from "./Findings";

export function Enrichment() {
  const sets = useGeneSets();
  const { score } = useFit();
  const [managing, manage] = useDisclosure();
  const { chosen, test } = sets;
  return (
    <Loaded query={sets.collections}>
      {(collections) =>
        chosen ? (
          <Stack gap="sm">
            <Group gap="xs" justify="space-between" align="start">
              <Group gap="6px 16px">
                <NativeSelect
                  size="xs"
                  w={240}
                  aria-label="Collection of gene sets"
                  data={collections.map(({ id, name }) => ({ value: id, label: name }))}
                  value={chosen.id}
                  onChange={(event) => sets.choose(event.currentTarget.value)}
                />
                <Choice
                  label="Background"
                  options={BACKGROUNDS}
                  value={sets.background}
                  onChange={sets.setBackground}
                />
                <Choice
                  label="False discovery rate"
                  options={RATES}
                  value={sets.rate}
                  onChange={sets.setRate}
                />
                {hasStability(score) && (
                  <Choice label="Test" options={UNITS} value={sets.unit} onChange={sets.setUnit} />
                )}
                <CoreChoice />
              </Group>
              <Group gap="xs" align="start">
                <Button variant="default" size="xs" onClick={manage.open}>
                  Collections
                </Button>
                <UploadButton variant="default" size="xs" />
              </Group>
            </Group>
            {test ? (
              <Findings test={test} />
            ) : (
              <Alert color="yellow" title={`No gene of ${chosen.name} is in this upload`}>
                It may be for another organism or another kind of id. It begins with{" "}
                {chosen.example}.
              </Alert>
            )}
            {managing && <Collections collections={collections} onClose={manage.close} />}
          </Stack>
        ) : (
          <Section title="What the clusters mean">
            <EmptyState title="This server has no gene sets yet" action={<UploadButton />}>
              Upload a GMT file, or a table with a gene and a set on each line, such as your
              organism's GO terms. It is kept for everyone on this server.
            </EmptyState>
          </Section>
        )
      }
    </Loaded>
  );
}
