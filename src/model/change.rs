//! What happened to one test between two inventories.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Added,
    Removed,
    Moved,
    Renamed,
    BodyChanged,
    DependenciesChanged,
    NewlySkipped,
    ReEnabled,
    StateChanged,
    TagsChanged,
    MetadataChanged,
}
