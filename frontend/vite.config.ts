import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  build: {
    outDir: "../src/sparring/web/static",
    emptyOutDir: true,
    assetsInlineLimit: 0, // The server's content security policy allows no data: address.
    license: { fileName: "licences.txt" },
  },
});
