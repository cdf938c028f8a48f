import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the page works under any path prefix.
  base: "./",
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../backend/tempomix/server/api/static",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
  },
  // The Host header is passed on, so that the server finds it equal to the Origin.
  server: {
    proxy: { "/api": { target: process.env.TEMPOMIX_URL ?? "http://127.0.0.1:8000" } },
  },
});
