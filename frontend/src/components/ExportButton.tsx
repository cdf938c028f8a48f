import { ActionIcon, Button, Group, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { ImageDown } from "lucide-react";
import type { DownloadImgopts } from "plotly.js";
import { useState } from "react";

import { Choice } from "./Choice";
import { Dialog } from "./Dialog";
import { figureQuery, plotly, type PlotlyFigure } from "./figures";
import { type Entered, NumberField } from "./NumberField";
import { ErrorState, Loaded } from "./States";

const SCREEN_DPI = 96;
const PIXELS_PER_MM = SCREEN_DPI / 25.4;
const LEAST_MM = 40;
const MOST_PIXELS = 2 ** 27; // browsers give an empty picture for a larger canvas

interface Props {
  url: string;
  body?: unknown;
  label: string;
  /** An icon alone. */
  compact?: boolean;
}

/** Saves the figure at `url` as SVG or PNG, at a size that the user chooses. */
export function ExportButton({ compact, ...figure }: Props) {
  const [opened, { open, close }] = useDisclosure();
  const button = { onClick: open, "aria-label": `Export figure: ${figure.label}` };
  return (
    <>
      {compact ? (
        <ActionIcon variant="subtle" color="gray.6" title="Export figure" {...button}>
          <ImageDown />
        </ActionIcon>
      ) : (
        <Button variant="default" size="xs" leftSection={<ImageDown />} {...button}>
          Export figure
        </Button>
      )}
      {opened && <ExportDialog {...figure} onClose={close} />}
    </>
  );
}

function ExportDialog({ url, body, label, onClose }: Props & { onClose: () => void }) {
  return (
    <Dialog title={`Export: ${label}`} onClose={onClose}>
      <Loaded query={useQuery(figureQuery(url, body))}>
        {(figure) => <ExportForm figure={figure} label={label} onSaved={onClose} />}
      </Loaded>
    </Dialog>
  );
}

function ExportForm(props: { figure: PlotlyFigure; label: string; onSaved: () => void }) {
  const { data, layout } = props.figure;
  const [format, setFormat] = useState<"svg" | "png">("svg");
  const [dpi, setDpi] = useState<"150" | "300" | "600">("300");
  const own = {
    width: Math.round((layout.width ?? 680) / PIXELS_PER_MM),
    height: Math.round((layout.height ?? 420) / PIXELS_PER_MM),
  };
  const [entered, setEntered] = useState<Record<keyof typeof own, Entered>>(own);
  const save = useMutation({
    mutationFn: async () => {
      const size = { width: Number(entered.width), height: Number(entered.height) };
      if (!(Math.min(size.width, size.height) >= LEAST_MM)) {
        throw new Error(`The width and the height must be numbers of ${LEAST_MM} mm or more.`);
      }
      // A figure much smaller than its own size shrinks with its text, which would else collide.
      const shrink = Math.min(
        1,
        (1.15 * size.width) / own.width,
        (1.15 * size.height) / own.height,
      );
      const width = Math.round((size.width * PIXELS_PER_MM) / shrink);
      const height = Math.round((size.height * PIXELS_PER_MM) / shrink);
      const scale = shrink * (format === "png" ? Number(dpi) / SCREEN_DPI : 1);
      if (width * height * scale ** 2 > MOST_PIXELS) {
        throw new Error("That is too many pixels. Lower the size or resolution, or choose SVG.");
      }
      const filename = props.label.toLowerCase().replaceAll(/[^\p{L}\p{N}]+/gu, "-");
      const options = { format, width, height, scale, filename } as DownloadImgopts;
      await (await plotly).downloadImage({ data, layout }, options);
    },
    onSuccess: props.onSaved,
  });
  return (
    <Stack>
      <Group>
        <Choice
          label="Format"
          options={{ svg: "SVG", png: "PNG" }}
          value={format}
          onChange={setFormat}
        />
        {format === "png" && (
          <Choice
            label="Dots per inch"
            options={{ 150: "150", 300: "300", 600: "600" }}
            value={dpi}
            onChange={setDpi}
          />
        )}
      </Group>
      <Group grow align="start">
        {(["width", "height"] as const).map((side) => (
          <NumberField
            key={side}
            label={side === "width" ? "Width (mm)" : "Height (mm)"}
            value={entered[side]}
            onChange={(value) => setEntered({ ...entered, [side]: value })}
          />
        ))}
      </Group>
      <Text size="xs" c="dimmed">
        A journal's column is about 85 mm wide, and its page 180 mm. In an SVG, text stays text that
        you can edit.
      </Text>
      {save.error && <ErrorState error={save.error} />}
      <Button loading={save.isPending} onClick={() => save.mutate()}>
        Download {format.toUpperCase()}
      </Button>
    </Stack>
  );
}
