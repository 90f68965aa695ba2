#!/usr/bin/env node
// Runs the binary in the one optional dependency that npm installed for this platform.
"use strict";

const { spawnSync } = require("node:child_process");

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`testdelta: ${message}`);
  process.exit(2);
}

function findBinary() {
  const carrier = `testdelta-${process.platform}-${process.arch}`;
  if (!(carrier in require(`${__dirname}/package.json`).optionalDependencies)) {
    fail(`there is no binary for ${process.platform} on ${process.arch}. Build one with \`cargo install\``);
  }
  try {
    return require.resolve(`${carrier}/testdelta${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`the package ${carrier} is missing. Install testdelta again, without --omit=optional`);
  }
}

const { error, signal, status } = spawnSync(findBinary(), process.argv.slice(2), { stdio: "inherit" });
if (error) fail(`could not run the binary: ${error.message}`);
if (signal) process.kill(process.pid, signal);
process.exitCode = status ?? 2;
