/* What sampling asks of machines and kernels that we cannot run. */
#include <errno.h>

#include "base/compat.h"
#include "catalog/catalog.h"
#include "codec/perf_record.h"
#include "engine/sample/sampling.h"
#include "fake/kernel.h"
#include "unit/unit.h"

#define CHILD 2000

/* The fake kernel, watched, and with the limits of a real one. */
struct rig {
	struct host host;
	struct host *fake;
	struct fake_kernel *kernel;
	bool is_linux_5_10;
	bool is_locked_down;
	size_t lockable_bytes; /* in one mapping; 0 for any amount */
	bool asked_for_build_ids;
	struct idset sampled_cpus;
	struct idset tracked_cpus;

	struct catalog *catalog;
	struct requests requests;
	struct target target;
	struct sampling sampling;
	struct engine *engine;
	struct pmuinfo_error err;
};

static struct rig rig;

static int watch_open(struct host *host UNUSED, const struct perf_event_attr *attr,
		      struct placement where, int group_fd)
{
	int fd;

	if (rig.is_linux_5_10 &&
	    (PERF_ATTR_BUILD_ID(attr) || (attr->read_format & PERF_FORMAT_LOST)))
		return -EINVAL;
	if (rig.is_locked_down && (attr->sample_type & PERF_SAMPLE_REGS_INTR))
		return -EPERM;
	rig.asked_for_build_ids |= PERF_ATTR_BUILD_ID(attr);
	fd = host_perf_open(rig.fake, attr, where, group_fd);
	if (fd >= 0 && where.pid != 0 && (attr->mmap2 || attr->sample_period))
		idset_add(attr->mmap2 ? &rig.tracked_cpus : &rig.sampled_cpus, where.cpu);
	return fd;
}

static int limit_map(struct host *host UNUSED, int fd, size_t size_bytes, bool writable, void **out)
{
	if (rig.lockable_bytes && size_bytes > rig.lockable_bytes)
		return -EPERM;
	return host_perf_map(rig.fake, fd, size_bytes, writable, out);
}

static int pass_ioctl(struct host *host UNUSED, int fd, unsigned long request,
		      unsigned long argument)
{
	return host_perf_ioctl(rig.fake, fd, request, argument);
}

static void pass_unmap(struct host *host UNUSED, void *mapping, size_t size_bytes)
{
	host_perf_unmap(rig.fake, mapping, size_bytes);
}

static void pass_close(struct host *host UNUSED, int fd)
{
	host_perf_close(rig.fake, fd);
}

static const struct host_calls calls = {
	.open = watch_open,
	.ioctl = pass_ioctl,
	.map = limit_map,
	.unmap = pass_unmap,
	.close = pass_close,
};

static int setup(void **state UNUSED)
{
	rig = (struct rig){ .target.per_cpu = true,
			    .sampling = { .frequency = 1000, .ring_bytes = 256 * KIB } };
	return 0;
}

static int teardown(void **state UNUSED)
{
	engine_free(rig.engine);
	assert_int_equal(fake_kernel_count_fds(rig.kernel), 0);
	array_free(&rig.sampled_cpus);
	array_free(&rig.tracked_cpus);
	array_free(&rig.requests);
	target_release(&rig.target);
	catalog_free(rig.catalog);
	fake_kernel_free(rig.kernel);
	return 0;
}

static enum pmuinfo_status open_on(const char *machine, const char *events)
{
	const struct engine_opts opts = { .requests = &rig.requests,
					  .target = &rig.target,
					  .sampling = &rig.sampling };
	struct host *host = &rig.host;

	rig.kernel = fake_kernel_new(machine);
	rig.fake = fake_kernel_host(rig.kernel);
	rig.host = (struct host){ .calls = &calls, .root = rig.fake->root };
	fake_kernel_spawn(rig.kernel, 0, CHILD, CHILD, "child");
	if (catalog_open(host, NULL, &rig.catalog, &rig.err) ||
	    catalog_resolve(rig.catalog, events, &rig.requests, &rig.err) ||
	    engine_new(host, &opts, &rig.engine, &rig.err))
		fail_msg("%s", rig.err.message);
	return engine_open(rig.engine, 0, CHILD, &rig.err);
}

static void each_type_of_core_is_sampled_on_its_cpus(void **state UNUSED)
{
	struct sampled_source first, second;

	assert_int_equal(open_on("alder-lake", "cycles"), PMUINFO_OK);
	assert_null(engine_failure(rig.engine, 0));
	assert_int_equal(rig.sampled_cpus.count, 16);
	assert_true(sampling_source(rig.engine, 0, &first));
	assert_true(sampling_source(rig.engine, 1, &second));
	assert_string_not_equal(first.event->pmu->name, second.event->pmu->name);
	assert_int_not_equal(first.id, second.id);
	assert_true(rig.asked_for_build_ids);
}

static void mappings_are_tracked_on_all_online_cpus(void **state UNUSED)
{
	rig.target.kind = TARGET_CPUS;
	idset_add(&rig.target.cpus, 3);
	assert_int_equal(open_on("skylake-server", "cycles"), PMUINFO_OK);
	assert_int_equal(rig.sampled_cpus.count, 1);
	assert_int_equal(rig.tracked_cpus.count, 14);
	assert_false(idset_has(&rig.tracked_cpus, 6));
	assert_false(rig.asked_for_build_ids);
}

static void old_kernel_is_not_asked_for_what_it_lacks(void **state UNUSED)
{
	rig.is_linux_5_10 = true;
	assert_int_equal(open_on("emulated-n1", "cycles"), PMUINFO_OK);
	assert_int_equal(rig.sampled_cpus.count, 2);
	assert_int_equal(rig.tracked_cpus.count, 2);
}

static void precise_stacks_are_sampled_under_lockdown(void **state UNUSED)
{
	struct sampled_source source;

	rig.is_locked_down = true;
	rig.sampling.call_graph = CALL_GRAPH_DWARF;
	assert_int_equal(open_on("skylake-server", "cycles:pp"), PMUINFO_OK);
	assert_int_equal(rig.sampled_cpus.count, 14);
	assert_true(sampling_source(rig.engine, 0, &source));
	assert_int_equal(source.attr->precise_ip, 2);
	assert_false(source.attr->sample_type & PERF_SAMPLE_REGS_INTR);
	assert_false(source.user_only);
}

static void rings_shrink_to_what_may_be_locked(void **state UNUSED)
{
	rig.sampling.ring_bytes = 8 * MIB;
	rig.lockable_bytes = 600 * KIB;
	assert_int_equal(open_on("emulated-n1", "cycles"), PMUINFO_OK);
	assert_int_equal(sampling_ring_bytes(rig.engine), 512 * KIB);
}

static void no_lockable_memory_names_the_limit(void **state UNUSED)
{
	rig.lockable_bytes = 1;
	assert_int_equal(open_on("emulated-n1", "cycles"), PMUINFO_ERR_RESOURCE);
	assert_contains(rig.err.hint, "ulimit -l");
}

#define rig_test(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(each_type_of_core_is_sampled_on_its_cpus),
		rig_test(mappings_are_tracked_on_all_online_cpus),
		rig_test(old_kernel_is_not_asked_for_what_it_lacks),
		rig_test(precise_stacks_are_sampled_under_lockdown),
		rig_test(rings_shrink_to_what_may_be_locked),
		rig_test(no_lockable_memory_names_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
