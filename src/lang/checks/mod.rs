//! Reading assertions out of a body, in any language.
