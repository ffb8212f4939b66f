//! The fonts, colour spaces and other objects that a page's or a form's operators name.

use std::collections::HashMap;
use std::sync::Arc;

use pdf_oxide::PdfDocument;
use pdf_oxide::encryption::EncryptionHandler;
use pdf_oxide::extractors::TextExtractor;
use pdf_oxide::fonts::FontInfo;
use pdf_oxide::object::{Object, ObjectRef};

use crate::sight::{Colour, Paint};

#[derive(Clone, Copy)]
pub enum Space {
    /// Grey, RGB or CMYK, by the number of parts.
    Device,
    /// Its numbers are tints or indices.
    Other,
    Pattern,
}

#[derive(Default)]
pub struct Resources {
    pub fonts: HashMap<String, Arc<FontInfo>>,
    /// By their kind and their name.
    named: HashMap<&'static str, HashMap<String, Object>>,
}

pub fn entry(document: &PdfDocument, holder: &Object, key: &str) -> Option<Object> {
    document.resolve_object(holder.as_dict()?.get(key)?).ok()
}

pub fn number(object: &Object) -> Option<f64> {
    object.as_real().or(object.as_integer().map(|whole| whole as f64))
}

pub fn numbers<const N: usize>(object: Option<Object>) -> Option<[f64; N]> {
    object?.as_array()?.iter().filter_map(number).collect::<Vec<_>>().try_into().ok()
}

/// For a file that is encrypted but opens without a password. `pdf_oxide` keeps its own to itself.
pub fn cipher(document: &PdfDocument) -> Option<EncryptionHandler> {
    let settings =
        document.resolve_references(document.trailer().as_dict()?.get("Encrypt")?, 3).ok()?;
    let ids = entry(document, document.trailer(), "ID");
    let id = ids.as_ref().and_then(|ids| ids.as_array()?.first()?.as_string());
    let mut cipher = EncryptionHandler::new(&settings, id.unwrap_or_default().to_vec()).ok()?;
    cipher.authenticate(b"").ok()?.then_some(cipher)
}

pub fn content(
    stream: &Object,
    at: ObjectRef,
    cipher: Option<&EncryptionHandler>,
) -> Option<Vec<u8>> {
    let Some(cipher) = cipher else { return stream.decode_stream_data().ok() };
    let generation = at.r#gen.into();
    let decrypt = |bytes: &[u8]| cipher.decrypt_stream(bytes, at.id, generation);
    stream.decode_stream_data_with_decryption(Some(&decrypt), at.id, generation).ok()
}

pub fn device_colour(parts: &[f32]) -> Paint {
    let [r, g, b] = match *parts {
        [grey] => [grey; 3],
        [r, g, b] => [r, g, b],
        [c, m, y, k] => [c, m, y].map(|ink| (1.0 - ink) * (1.0 - k)),
        _ => return Paint::Opaque,
    };
    Paint::Plain(Colour::new([r, g, b, 1.0].map(|part| part.clamp(0.0, 1.0))))
}

impl Space {
    pub fn paint(self, parts: &[f32]) -> Paint {
        match self {
            Self::Device => device_colour(parts),
            Self::Other => Paint::Opaque,
            Self::Pattern => Paint::Unknown,
        }
    }
}

impl Resources {
    /// Those of a page or a form.
    pub fn of(document: &PdfDocument, holder: &Object) -> Option<Self> {
        let all = entry(document, holder, "Resources")?;
        let mut extractor = TextExtractor::new();
        // Text in a font that is missing is not judged.
        let _ = document.load_fonts_public(&all, &mut extractor);
        let list = |kind| Some((kind, entry(document, &all, kind)?.as_dict()?.clone()));
        Some(Self {
            fonts: extractor.get_font_set().into_iter().collect(),
            named: ["XObject", "ExtGState", "ColorSpace", "Properties", "Shading"]
                .into_iter()
                .filter_map(list)
                .collect(),
        })
    }

    /// It may be a reference.
    pub fn get(&self, kind: &str, name: &str) -> Option<&Object> {
        self.named.get(kind)?.get(name)
    }

    /// A gradient along a line fills all that is not clipped, if it goes on at both ends.
    pub fn gradient(&self, document: &PdfDocument, name: &str) -> Paint {
        let gradient = self.get("Shading", name).and_then(|own| document.resolve_object(own).ok());
        let setting = |key| entry(document, gradient.as_ref()?, key);
        let is_endless = setting("ShadingType") == Some(Object::Integer(2))
            && setting("Extend") == Some(Object::Array(vec![Object::Boolean(true); 2]))
            && setting("BBox").is_none();
        if is_endless { Paint::Opaque } else { Paint::Unknown }
    }

    pub fn space(&self, document: &PdfDocument, name: &str) -> Space {
        let own = self.get("ColorSpace", name).and_then(|own| document.resolve_object(own).ok());
        let family =
            own.as_ref().and_then(|own| own.as_array().map_or(Some(own), |parts| parts.first()));
        match family.and_then(Object::as_name).unwrap_or(name) {
            "DeviceGray" | "DeviceRGB" | "DeviceCMYK" | "CalGray" | "CalRGB" | "ICCBased" => {
                Space::Device
            }
            "Pattern" => Space::Pattern,
            _ => Space::Other,
        }
    }
}
