pub fn is_package(specifier: &str) -> bool {
    matches!(specifier, "vitest" | "@playwright/test" | "@jest/globals" | "ava" | "mocha")
}
