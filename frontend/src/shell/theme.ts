import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", "Helvetica Neue", Arial, sans-serif';

/** Slate and one blue, so that colour is left for the data. */
export const theme = createTheme({
  fontFamily: FONT,
  black: "#1b2733",
  primaryColor: "ink",
  primaryShade: 7,
  colors: {
    // prettier-ignore
    ink: ["#eef4f9", "#dce8f2", "#b8d0e4", "#90b5d4", "#6a9bc3", "#4882b0", "#2f6c9c", "#1f5a88", "#194a71", "#16324a"],
    // prettier-ignore
    gray: ["#f6f8fa", "#eef1f4", "#e3e8ed", "#d9dfe6", "#c3ccd5", "#9aa6b2", "#5d6a77", "#46535f", "#313d49", "#1b2733"],
  },
  defaultRadius: "sm",
  cursorType: "pointer",
  respectReducedMotion: true,
  headings: {
    fontWeight: "600",
    sizes: {
      h1: { fontSize: "1.375rem" },
      h2: { fontSize: "1rem" },
      h3: { fontSize: "0.875rem" },
    },
  },
  components: {
    Anchor: { defaultProps: { inherit: true, underline: "always" } },
    Badge: { defaultProps: { variant: "light", tt: "none", fw: 600, radius: "sm" } },
    CloseButton: { defaultProps: { "aria-label": "Close" } },
    Text: { defaultProps: { size: "sm" } },
    Tooltip: {
      defaultProps: {
        multiline: true,
        maw: 340,
        events: { hover: true, focus: true, touch: true },
      },
    },
  },
});

/** Mantine's own shades of these are too pale to read (WCAG AA asks for 4.5 to 1). */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  dark: {},
  light: {
    "--mantine-color-body": "#fff",
    "--mantine-color-placeholder": "#66727f",
    "--mantine-color-error": "#b3261e",
    "--mantine-color-red-filled": "#b3261e",
    "--mantine-color-red-text": "#b3261e",
    "--mantine-color-red-light": "#fcedeb",
    "--mantine-color-red-light-color": "#9c1f18",
    "--mantine-color-yellow-light": "#fdf3d7",
    "--mantine-color-yellow-light-color": "#6f4e00",
    "--mantine-color-orange-light-color": "#8a3c00",
    "--mantine-color-green-light-color": "#17602a",
    "--mantine-color-teal-light-color": "#075e45",
  },
});
