/** The build puts the package's own bundle here. */
export * from "mediabunny";
