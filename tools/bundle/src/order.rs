//! Puts a wasm's functions in the order of their names, and drops the names.
//!
//! The copies of a generic function then lie side by side, within the 32 KiB that gzip looks back.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser,
    Payload, TypeRef,
};

pub fn sort_functions(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut keys) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => keys.push(("", body.as_bytes())),
            Payload::CustomSection(section) => {
                for (index, name) in function_names(&section)? {
                    if let Some(key) = index.checked_sub(imported).and_then(|at| keys.get_mut(at)) {
                        key.0 = name.rsplit_once("::h").map_or(name, |(path, _hash)| path);
                    }
                }
            }
            _ => {}
        }
    }

    let mut order = Vec::from_iter(0..keys.len());
    order.sort_by_key(|&old| keys[old]);
    let mut indices = Vec::from_iter(0..imported + keys.len());
    for (new, old) in order.iter().enumerate() {
        indices[imported + old] = imported + new;
    }
    let mut module = Module::new();
    Sorter { order, indices }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

fn function_names<'a>(section: &CustomSectionReader<'a>) -> Result<Vec<(usize, &'a str)>> {
    let KnownCustom::Name(groups) = section.as_known() else { return Ok(Vec::new()) };
    let mut names = Vec::new();
    for group in groups {
        if let Name::Function(map) = group? {
            for naming in map {
                names.push(naming.map(|naming| (naming.index as usize, naming.name))?);
            }
        }
    }
    Ok(names)
}

struct Sorter {
    /// For each new place among the module's own functions, the old one.
    order: Vec<usize>,
    /// For each old index, imports included, the new one.
    indices: Vec<usize>,
}

impl Reencode for Sorter {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.indices[old as usize] as u32)
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader,
    ) -> Result<(), Error> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order.iter().for_each(|&old| _ = functions.function(types[old]));
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader,
    ) -> Result<(), Error> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut order = self.order.clone().into_iter();
        order.try_for_each(|old| self.parse_function_body(code, bodies[old].clone()))
    }

    fn parse_custom_section(
        &mut self,
        _: &mut Module,
        _: CustomSectionReader,
    ) -> Result<(), Error> {
        Ok(())
    }
}
