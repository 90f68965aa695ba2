// Makes the npm packages with `npm pack`, from the facts in Cargo.toml.
//
//   node packaging/npm/pack.mjs FOLDER                  the launcher, `testdelta`
//   node packaging/npm/pack.mjs FOLDER PLATFORM BINARY  the package that carries one platform's binary
import { execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];

const [destination, platform, binary] = process.argv.slice(2);
if (!destination || (platform && !(PLATFORMS.includes(platform) && binary))) {
  console.error(`usage: pack.mjs FOLDER [${PLATFORMS.join("|")} BINARY]`);
  process.exit(2);
}

const root = fileURLToPath(new URL("../..", import.meta.url));
const [crate] = JSON.parse(execSync("cargo metadata --no-deps --format-version 1", { cwd: root, encoding: "utf8" })).packages;
const { name, version, description, license, keywords, repository } = crate;
const common = { version, description, license, repository: { type: "git", url: `git+${repository}.git` } };
/** @param {string} file */
const fromRoot = (file) => path.join(root, file);

/** @type {(manifest: object, files: string[]) => void} */
function pack(manifest, files) {
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), `${name}-`));
  try {
    const licences = fs.readdirSync(root).filter((file) => file.startsWith("LICENSE"));
    for (const file of [...files, ...licences.map(fromRoot)]) {
      fs.copyFileSync(file, path.join(stage, path.basename(file)));
    }
    fs.writeFileSync(path.join(stage, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    const packed = execSync("npm pack --silent", { cwd: stage, encoding: "utf8" }).trim();
    fs.cpSync(path.join(stage, packed), path.join(destination, packed));
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

if (platform) {
  const [system, cpu] = platform.split("-");
  pack({ name: `${name}-${platform}`, ...common, os: [system], cpu: [cpu], preferUnplugged: true }, [binary]);
} else {
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((each) => [`${name}-${each}`, version]));
  pack({ name, ...common, keywords, bin: { [name]: "testdelta.js" }, engines: { node: ">=18" }, optionalDependencies }, [
    fromRoot("packaging/npm/testdelta.js"),
    fromRoot("README.md"),
  ]);
}
