import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";
import { dependencies } from "./package.json";

/** What is bundled comes with its licence. */
const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const texts = Object.keys(dependencies).map(
      (name) => `# ${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`,
    );
    this.emitFile({ type: "asset", fileName: "licences.txt", source: texts.join("\n") });
  },
};

// Vite 6 is the last to run on Node.js 18, which Debian 12 and Ubuntu 24.04 have.
export default defineConfig({
  logLevel: "warn",
  plugins: [licences],
  build: {
    target: "es2023",
    outDir: "../src/sparring/web/static",
    emptyOutDir: true,
    chunkSizeWarningLimit: 700, // For three.js, which only the duel's pages load.
    assetsInlineLimit: 0, // The server's content security policy allows no data: address.
  },
});
