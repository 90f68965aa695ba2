//! Repository paths: relative to the root, with `/` between parts, and `""` for the root itself.

pub fn parent(path: &str) -> &str {
    last(b'/', path).map_or("", |slash| &path[..slash])
}

pub fn file_name(path: &str) -> &str {
    last(b'/', path).map_or(path, |slash| &path[slash + 1..])
}

/// The file name up to its first dot.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// What follows the file name's last dot.
pub fn extension(path: &str) -> &str {
    let name = file_name(path);
    last(b'.', name).map_or("", |dot| &name[dot + 1..])
}

/// `rfind` sets up a search that text this short does not repay.
fn last(mark: u8, path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == mark)
}

/// The folders that hold `path`, nearest first and the root last.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// `path` and then its `ancestors`.
pub fn upward(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(ancestors(path))
}

/// `relative` as seen from `folder`, with `.` and `..` resolved. It cannot leave the root.
pub fn join(folder: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = vec![];
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The rest of `path`, when it lies below `folder`.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Whether `path` is `outer` or lies below it.
pub fn covers(outer: &str, path: &str) -> bool {
    outer == path || below(outer, path).is_some()
}

/// Whether `glob` matches `path` or one of the folders that hold it.
pub fn glob_covers(glob: &str, path: &str) -> bool {
    // Nobody escapes a letter, so such a backslash is Windows's separator.
    if glob.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric)) {
        return glob_covers(&glob.replace('\\', "/"), path);
    }
    let glob = glob.trim_start_matches("./").trim_matches('/');
    upward(path).any(|part| !part.is_empty() && fast_glob::glob_match(glob, part))
}
