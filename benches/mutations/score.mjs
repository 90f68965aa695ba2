// Replays the mutations that mutate.mjs recorded, and checks `testdelta affected` against their failures.
// Run it from the project's root, with a clean work tree:
//   node score.mjs TESTDELTA MUTATIONS.jsonl
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'

const [testdelta, recorded] = process.argv.slice(2)
const rows = readFileSync(recorded, 'utf8').trim().split('\n').map((row) => JSON.parse(row))
const files = new Set(rows.pop().suite)

const ask = (...args) => JSON.parse(execFileSync(testdelta, [...args, '--format', 'json'], { maxBuffer: 2 ** 30 })).tests
const label = (test) => `${test.file} > ${test.path?.join(' > ')}`
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]
const percent = (share) => `${(100 * share).toFixed(2)}%`

const isInSuite = (record) => files.has(record.relativeFilePath)
const suite = ask('scan', '--no-dependencies').filter(isInSuite)

function selection({ file, start, from, to }) {
  const text = readFileSync(file, 'utf8')
  try {
    writeFileSync(file, text.slice(0, start) + to + text.slice(start + from.length))
    return ask('affected', '--base', 'HEAD').filter(isInSuite)
  } finally {
    writeFileSync(file, text)
  }
}

const escaped = (text) => text.replace(/[^\w\s]/g, '\\$&')
const titlePattern = (title) => new RegExp(`^${title.split(/\$\{.*?\}|\$\w+|%\w/).map(escaped).join('.*')}$`, 's')

function covers(record, test) {
  if (record.relativeFilePath !== test.file) return false
  // A file that fails as a whole shows it when any of its tests runs.
  if (!test.path) return true
  if (test.line) return record.lineStart <= test.line && test.line <= record.lineEnd
  // Vitest gives no line for a test that a helper in another file declares.
  const path = [...record.suitePath, record.title]
  return path.length === test.path.length && path.every((title, at) => titlePattern(title).test(test.path[at]))
}

const results = rows.map((mutation) => {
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
for (const [name, group] of [['run', run], ['drawn', results]]) {
  const [ours, theirs] = ['ours', 'theirs'].map((side) => percent(median(group.map((result) => result[side]))))
  console.log(`median share over the ${group.length} ${name}: testdelta ${ours}, vitest related ${theirs}`)
}
