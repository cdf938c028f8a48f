import { Anchor, Text } from "@mantine/core";
import { Fragment } from "react";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { useSelection } from "@/results/selection";

const N_SHOWN = 3;

/** A cluster's strongest responders, and its most typical genes. */
export function NamedGenes({ summary }: { summary: Schemas["Cluster"] }) {
  const lists = { Strongest: summary.responders, Typical: summary.typical_genes };
  return Object.entries(lists).map(
    ([label, genes]) =>
      genes.length > 0 && (
        <Text key={label} size="xs" c="dimmed" lineClamp={2}>
          {label}:
          {genes.slice(0, N_SHOWN).map((gene, index) => (
            <Fragment key={gene.row}>
              {index > 0 ? ", " : " "}
              <NamedGeneLink gene={gene} />
            </Fragment>
          ))}
        </Text>
      ),
  );
}

export function NamedGeneLink({ gene }: { gene: Schemas["NamedGene"] }) {
  const { linkTo } = useSelection();
  return (
    <Anchor component={Link} to={linkTo({ gene: gene.row })} inherit>
      {gene.name}
    </Anchor>
  );
}
