"""Files in; sentences, arcs and contexts out. Knows nothing of thesauri."""
