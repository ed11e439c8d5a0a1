# Runs perch against the stand-in kernel (tests/standin), on a sysfs tree in the test's folder.

# A tree with this machine's CPUs, nodes and software events, and no PMU. Sets DEVICES.
standin_tree() {
	DEVICES=$PWD/sys/bus/event_source/devices
	mkdir -p "$DEVICES" sys/devices/system/cpu
	ln -s /sys/bus/event_source/devices/software "$DEVICES"
	ln -s /sys/devices/system/node sys/devices/system
	local entry
	for entry in /sys/devices/system/cpu/{online,possible,present,cpu[0-9]*/{cache,topology}}; do
		mkdir -p ".${entry%/*}"
		ln -s "$entry" ".$entry"
	done
}

# For setup(): the test's own folder, with such a tree.
enter_standin() {
	enter "$BATS_TEST_TMPDIR"
	standin_tree
}

# standin_files FOLDER NAME=CONTENTS...
standin_files() {
	local folder=$1 file
	for file in "${@:2}"; do
		mkdir -p "$(dirname "$folder/${file%%=*}")"
		echo "${file#*=}" >"$folder/${file%%=*}"
	done
}

# standin_spe NUMBER CPUS [MIDR]: adds arm_spe_NUMBER for one CPU or a range; a Neoverse V2 by default.
standin_spe() {
	standin_files "$DEVICES/arm_spe_$1" type=$((108 + $1)) cpumask="$2" \
		caps/{min_interval=256,count_size=12,arch_inst=0,ernd=1} \
		format/{ts_enable=config:0,pa_enable=config:1,pct_enable=config:2,jitter=config:16} \
		format/{branch_filter=config:32,load_filter=config:33,store_filter=config:34} \
		format/{event_filter=config1:0-63,min_latency=config2:0-11,inv_event_filter=config3:0-63}
	local cpu
	for cpu in $(seq "${2%-*}" "${2#*-}"); do
		standin_files "sys/devices/system/cpu/cpu$cpu" \
			regs/identification/midr_el1="${3-0x00000000410fd4f0}"
	done
}

# standin COMMAND...: its log is standin.log.
standin() {
	SYSFS_PATH=$PWD/sys STANDIN_LOG=$PWD/standin.log LD_PRELOAD=$BUILD/tests/standin.so \
		ASAN_OPTIONS=verify_asan_link_order=0 "$@"
}
