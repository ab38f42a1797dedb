/*
 * Lists a CPU model's PMUs with their events, and encodes one event.
 *
 *	cc catalog.c $(pkg-config --cflags --libs libpmuinfo) -o catalog
 *	./catalog zen4 l2-misses
 */
#include <inttypes.h>
#include <stdio.h>

#include <pmuinfo.h>

static void list_events(struct pmuinfo_catalog *catalog, size_t pmu)
{
	struct pmuinfo_attribute_info attribute = { .size = sizeof(attribute) };
	struct pmuinfo_event_info event = { .size = sizeof(event) };

	for (size_t i = 0; pmuinfo_catalog_event(catalog, pmu, i, &event, NULL) == PMUINFO_OK;
	     i++) {
		printf("  %s", event.name);
		for (size_t j = 0;
		     pmuinfo_catalog_attribute(catalog, pmu, i, j, &attribute, NULL) == PMUINFO_OK;
		     j++)
			if (attribute.kind == PMUINFO_ATTRIBUTE_UNIT_MASK)
				printf(" :%s", attribute.name);
		putchar('\n');
	}
}

int main(int argc, char **argv)
{
	struct pmuinfo_catalog_opts opts = { .size = sizeof(opts),
					     .model = argc > 1 ? argv[1] : NULL };
	struct pmuinfo_encoding encoding = { .size = sizeof(encoding) };
	struct pmuinfo_pmu_info pmu = { .size = sizeof(pmu) };
	struct pmuinfo_error err;
	const char *name = argc > 2 ? argv[2] : "cycles";
	struct pmuinfo_catalog *catalog = NULL;

	if (pmuinfo_catalog_open(&opts, &catalog, &err) ||
	    pmuinfo_catalog_encode(catalog, name, 0, &encoding, &err)) {
		fprintf(stderr, "%s\n%s\n", err.message, err.hint);
		pmuinfo_catalog_free(catalog);
		return 1;
	}
	for (size_t i = 0; pmuinfo_catalog_pmu(catalog, i, &pmu, NULL) == PMUINFO_OK; i++) {
		printf("%s: %s\n", pmu.name, pmu.description);
		list_events(catalog, i);
	}
	printf("%s is type %" PRIu32 ", config %#" PRIx64 " on %s\n", name, encoding.type,
	       encoding.config, encoding.pmu);
	pmuinfo_catalog_free(catalog);
	return 0;
}
