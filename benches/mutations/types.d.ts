export interface Mutation {
  file: string
  line: number
  start: number
  from: string
  to: string
}

/** A mutation as it is recorded. `failed` is null when its run did not finish, and absent when it was passed over. */
export interface Trial extends Mutation {
  related: string[]
  isWide: boolean
  failed?: Outcome[] | null
}

/** One test's result. With no `path` it is a whole file's. */
export interface Outcome {
  file: string
  line?: number
  path?: string[]
  failed: boolean
}

export interface VitestFile {
  name: string
  status: string
  assertionResults: { ancestorTitles: string[]; title: string; status: string; location?: { line: number } }[]
}

export interface TestRecord {
  relativeFilePath: string
  suitePath: string[]
  title: string
  lineStart: number
  lineEnd: number
}
