// Replays the mutations that mutate.mjs recorded, and checks `testdelta affected` against their failures.
// Run it from the project's root, with a clean work tree:
//   node score.mjs TESTDELTA MUTATIONS.jsonl
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'

/** @import { Mutation, Outcome, TestRecord, Trial } from './types.d.ts' */

const [testdelta, recorded] = process.argv.slice(2)
const rows = readFileSync(recorded, 'utf8').trim().split('\n').map((row) => JSON.parse(row))
const files = new Set(rows.pop().suite)

/** @type {(...args: string[]) => TestRecord[]} */
const ask = (...args) => JSON.parse(execFileSync(testdelta, [...args, '--format', 'json'], { encoding: 'utf8', maxBuffer: 2 ** 30 })).tests
/** @param {Outcome} test */
const label = (test) => `${test.file} > ${test.path?.join(' > ')}`
/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]
/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(2)}%`

/** @param {TestRecord} record */
const isInSuite = (record) => files.has(record.relativeFilePath)
const suite = ask('scan', '--no-dependencies').filter(isInSuite)

/** @param {Mutation} mutation */
function selection({ file, start, from, to }) {
  const text = readFileSync(file, 'utf8')
  try {
    writeFileSync(file, text.slice(0, start) + to + text.slice(start + from.length))
    return ask('affected', '--base', 'HEAD').filter(isInSuite)
  } finally {
    writeFileSync(file, text)
  }
}

/** @param {string} text */
const escaped = (text) => text.replace(/[^\w\s]/g, '\\$&')
/** @param {string} title */
const titlePattern = (title) => new RegExp(`^${title.split(/\$\{.*?\}|\$\w+|%\w/).map(escaped).join('.*')}$`, 's')

/** @type {(record: TestRecord, test: Outcome) => boolean} */
function covers(record, test) {
  if (record.relativeFilePath !== test.file) return false
  // A file that fails as a whole shows it when any of its tests runs.
  const titles = test.path
  if (!titles) return true
  if (test.line) return record.lineStart <= test.line && test.line <= record.lineEnd
  // Vitest gives no line for a test that a helper in another file declares.
  const path = [...record.suitePath, record.title]
  return path.length === titles.length && path.every((title, at) => titlePattern(title).test(titles[at]))
}

const results = rows.map((/** @type {Trial} */ mutation) => {
  const selected = selection(mutation)
  const failed = mutation.failed ?? []
  const missed = failed.filter((test) => !selected.some((record) => covers(record, test)))
  missed.forEach((test) => console.log(`missed: ${mutation.file}:${mutation.line} fails ${label(test)}`))
  const related = suite.filter((record) => mutation.related.includes(record.relativeFilePath))
  return { ...mutation, failures: failed, missed, ours: selected.length / suite.length, theirs: related.length / suite.length }
})

const run = results.filter((result) => result.failed)
const failures = run.flatMap((result) => result.failures)
console.log(`${suite.length} declared tests in ${files.size} files`)
console.log(`${run.length} mutations ran, ${results.filter((result) => result.failed === null).length} did not finish`)
console.log(`${run.filter((result) => result.failures.length).length} failed a test`)
console.log(`${failures.length} failures (${failures.filter((test) => !test.path).length} of whole files), ${run.flatMap((result) => result.missed).length} not selected`)
for (const [name, group] of Object.entries({ run, drawn: results })) {
  const [ours, theirs] = [group.map((result) => result.ours), group.map((result) => result.theirs)].map(median).map(percent)
  console.log(`median share over the ${group.length} ${name}: testdelta ${ours}, vitest related ${theirs}`)
}
