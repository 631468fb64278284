"""Words, stems, names and token counts, in any script."""
