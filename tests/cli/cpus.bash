# The PMUs of x86 CPUs, for a tree made by standin_tree.
load standin

# intel_pmu NAME TYPE MODEL [FILE=CONTENTS...]
intel_pmu() {
	standin_files "$DEVICES/$1" type="$2" caps/{pmu_name="$3",max_precise=3} \
		format/{event=config:0-7,umask=config:8-15,edge=config:18,inv=config:23} \
		format/{cmask=config:24-31,ldlat=config1:0-15,offcore_rsp=config1:0-63} \
		events/{cpu-cycles=event=0x3c,instructions=event=0xc0} \
		'events/mem-loads=event=0xcd,umask=0x1,ldlat=3' 'events/mem-stores=event=0xd0,umask=0x82' "${@:4}"
}

skylake() {
	intel_pmu cpu 4 skylake "$@"
}

LOADS_AUX=('events/mem-loads-aux=event=0x03,umask=0x82' 'events/mem-stores=event=0xcd,umask=0x2')

sapphire_rapids() {
	intel_pmu cpu 4 sapphire_rapids "${LOADS_AUX[@]}"
}

# CPU 0 is a performance core, and the rest are efficient ones.
alder_lake() {
	local last=$(($(getconf _NPROCESSORS_ONLN) - 1))
	((last)) || skip "needs two CPUs"
	intel_pmu cpu_core 4 alderlake_hybrid cpus=0 "${LOADS_AUX[@]}"
	intel_pmu cpu_atom 110 alderlake_hybrid cpus="1-$last" caps/max_precise=2 \
		'events/mem-loads=event=0xd0,umask=0x5,ldlat=3' 'events/mem-stores=event=0xd0,umask=0x6'
}

amd_core() {
	standin_files "$DEVICES/cpu" type=4 'format/event=config:0-7,32-35' format/umask=config:8-15
}

# As Linux 6.12 shows it.
zen3() {
	amd_core
	standin_files "$DEVICES/ibs_op" type=111 format/cnt_ctl=config:19 "$@"
}

# As Linux 6.15 shows it.
zen5() {
	zen3 format/{swfilt=config2:0,ldlat=config1:0-11} caps/ldlat=1
}
