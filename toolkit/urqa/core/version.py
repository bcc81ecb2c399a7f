"""The release that every manifest, run and signature names."""

VERSION = "0.1.0"
