/* What the engine reads from sysfs and procfs. */
#include <sys/stat.h>
#include <unistd.h>

#include "engine/probe/machine.h"
#include "host/process/tasks.h"
#include "host/sys/access.h"
#include "host/sys/cgroup.h"
#include "unit/unit.h"

static void write_cpu(struct tempdir *dir, int cpu, const char *socket, const char *core)
{
	char name[128];

	snprintf(name, sizeof(name), "sys/devices/system/cpu/cpu%d/topology/core_id", cpu);
	tempdir_write(dir, name, core);
	snprintf(name, sizeof(name), "sys/devices/system/cpu/cpu%d/topology/physical_package_id",
		 cpu);
	tempdir_write(dir, name, socket);
}

static void sparse_cpus_keep_their_numbers(void **state)
{
	struct tempdir *dir = *state;
	struct host host = host_native(tempdir_root(dir));
	struct topology topology = { 0 };

	tempdir_write(dir, "sys/devices/system/cpu/online", "0,2,70-71\n");
	tempdir_write(dir, "sys/devices/system/node/node0/cpulist", "0-3\n");
	tempdir_write(dir, "sys/devices/system/node/node8/cpulist", "70-71\n");
	tempdir_write(dir, "sys/devices/system/node/online", "0,8\n");
	write_cpu(dir, 0, "-1\n", "0\n");
	write_cpu(dir, 2, "0\n", "5\n");
	write_cpu(dir, 70, "3\n", "5\n");
	write_cpu(dir, 71, "3\n", "5\n");

	assert_int_equal(machine_read_topology(&host, &topology, NULL), PMUINFO_OK);
	assert_int_equal(topology.n_sockets, 2);
	assert_int_equal(topology.n_cores, 3);
	assert_int_equal(topology_find(&topology, 2)->node, 0);
	assert_true(topology.smt);
	assert_null(topology_find(&topology, 1));
	assert_int_equal(topology_find(&topology, 71)->node, 8);
	assert_int_equal(topology_find(&topology, 71)->socket, 3);
	topology_free(&topology);
}

/* As a Rockchip RK3399 has them: four small cores and two large ones, each numbered from 0. */
static void cores_of_different_clusters_stay_apart(void **state)
{
	static const char *const cores[] = { "0", "1", "2", "3", "0", "1" };
	struct tempdir *dir = *state;
	struct host host = host_native(tempdir_root(dir));
	struct topology topology = { 0 };
	char name[128];

	tempdir_write(dir, "sys/devices/system/cpu/online", "0-5\n");
	for (int cpu = 0; cpu < 6; cpu++) {
		write_cpu(dir, cpu, "0", cores[cpu]);
		snprintf(name, sizeof(name), "sys/devices/system/cpu/cpu%d/topology/cluster_id",
			 cpu);
		tempdir_write(dir, name, cpu < 4 ? "0" : "1");
	}
	assert_int_equal(machine_read_topology(&host, &topology, NULL), PMUINFO_OK);
	assert_int_equal(topology.n_cores, 6);
	assert_false(topology.smt);
	for (int cpu = 0; cpu < 6; cpu++)
		assert_int_equal(topology_find(&topology, cpu)->core, cpu);
	topology_free(&topology);
}

static void assert_opens(struct tempdir *dir, const char *name, const char *folder)
{
	struct host host = host_native(tempdir_root(dir));
	struct stat opened, wanted;
	int fd;

	assert_int_equal(cgroup_open(&host, name, &fd, NULL), PMUINFO_OK);
	assert_int_equal(fstat(fd, &opened), 0);
	assert_int_equal(stat(tempdir_path(dir, folder), &wanted), 0);
	assert_int_equal(opened.st_ino, wanted.st_ino);
	close(fd);
}

static void a_cgroup_is_found_by_name_or_path_wherever_it_is_mounted(void **state)
{
	struct tempdir *dir = *state;
	struct host host = host_native(tempdir_root(dir));
	struct pmuinfo_error err;
	int fd;

	tempdir_write(dir, "proc/self/mounts",
		      "cgroup /cg/cpu cgroup rw,cpu 0 0\nnone /cg/my\\040two cgroup2 rw 0 0\n");
	tempdir_write(dir, "cg/my two/cgroup.procs", "");
	tempdir_write(dir, "cg/my two/a/b/cgroup.procs", "");
	assert_opens(dir, "a/b", "cg/my two/a/b");
	assert_opens(dir, "/a/b", "cg/my two/a/b");
	assert_opens(dir, "/cg/my two/a/b", "cg/my two/a/b");
	assert_opens(dir, "/", "cg/my two");
	assert_int_equal(cgroup_open(&host, "b", &fd, &err), PMUINFO_ERR_NOT_FOUND);
	assert_string_equal(err.message, "no cgroup 'b' in /cg/my two");
}

static void version_1_wins_where_it_has_the_controller(void **state)
{
	struct tempdir *dir = *state;

	tempdir_write(dir, "proc/self/mounts",
		      "none /two cgroup2 rw 0 0\ncgroup /one cgroup rw,perf_event 0 0\n");
	tempdir_write(dir, "one/a/cgroup.procs", "");
	tempdir_write(dir, "two/a/cgroup.procs", "");
	assert_opens(dir, "a", "one/a");
}

static void capabilities_in_a_user_namespace_do_not_count(void **state)
{
	struct tempdir *dir = *state;
	struct host host = host_native(tempdir_root(dir));
	struct perf_access access;

	tempdir_write(dir, "proc/sys/kernel/perf_event_paranoid", "-1\n");
	tempdir_write(dir, "proc/self/status", "CapEff:\t0000004000000000\nSeccomp:\t2\n");
	tempdir_write(dir, "proc/self/uid_map", "         0          0 4294967295\n");
	access = access_read(&host);
	assert_int_equal(access.paranoid, -1);
	assert_true(access.cap_perfmon && access.seccomp && !access.cap_sys_admin);

	tempdir_write(dir, "proc/self/uid_map", "         0       1000          1\n");
	assert_false(access_read(&host).cap_perfmon);
}

static void a_name_cannot_shift_the_fields_of_stat(void **state)
{
	struct tempdir *dir = *state;
	struct host host = host_native(tempdir_root(dir));
	struct task_moment birth;
	pid_t parent;

	tempdir_write(dir, "proc/9/stat",
		      "9 (a) R 1 (b) S 7 9 9 0 -1 4194304 90 0 0 0 0 0 0 0 20 0 1 0 4711 100 5\n");
	assert_int_equal(tasks_read_birth(&host, 9, &parent, &birth), 0);
	assert_int_equal(parent, 7);
	assert_int_equal(birth.ticks, 4711);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tempdir_unit_test(sparse_cpus_keep_their_numbers),
		tempdir_unit_test(cores_of_different_clusters_stay_apart),
		tempdir_unit_test(a_cgroup_is_found_by_name_or_path_wherever_it_is_mounted),
		tempdir_unit_test(version_1_wins_where_it_has_the_controller),
		tempdir_unit_test(capabilities_in_a_user_namespace_do_not_count),
		tempdir_unit_test(a_name_cannot_shift_the_fields_of_stat),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
