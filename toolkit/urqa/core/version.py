"""The release that every manifest, run and signature names."""

VERSION = "0.2.0"
