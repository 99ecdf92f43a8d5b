//! The scored workloads of each SPEC CPU suite, and choosing among them.

use anyhow::{Result, bail};
use clap::ValueEnum;
use shared::app::UsageError;
use shared::text::{excerpt, list};

/// The folders below `benchspec` that hold workloads.
pub const HOMES: [&str; 2] = ["CPU", "CPU2006"];

struct Suite {
    home: &'static str,
    /// Each class with its workloads, in the order of the output.
    classes: &'static [(&'static str, &'static str)],
}

const SUITES: [Suite; 3] = [CPU2017, CPU2026, CPU2006];

const CPU2017: Suite = Suite {
    home: HOMES[0],
    classes: &[
        (
            "int_rate",
            "500.perlbench_r 502.gcc_r 505.mcf_r 520.omnetpp_r 523.xalancbmk_r 525.x264_r 531.deepsjeng_r \
             541.leela_r 548.exchange2_r 557.xz_r",
        ),
        (
            "fp_rate",
            "503.bwaves_r 507.cactuBSSN_r 508.namd_r 510.parest_r 511.povray_r 519.lbm_r 521.wrf_r \
             526.blender_r 527.cam4_r 538.imagick_r 544.nab_r 549.fotonik3d_r 554.roms_r",
        ),
        (
            "int_speed",
            "600.perlbench_s 602.gcc_s 605.mcf_s 620.omnetpp_s 623.xalancbmk_s 625.x264_s 631.deepsjeng_s \
             641.leela_s 648.exchange2_s 657.xz_s",
        ),
        (
            "fp_speed",
            "603.bwaves_s 607.cactuBSSN_s 619.lbm_s 621.wrf_s 627.cam4_s 628.pop2_s 638.imagick_s 644.nab_s \
             649.fotonik3d_s 654.roms_s",
        ),
    ],
};

const CPU2026: Suite = Suite {
    home: HOMES[0],
    classes: &[
        (
            "int_rate",
            "706.stockfish_r 707.ntest_r 708.sqlite_r 710.omnetpp_r 714.cpython_r 721.gcc_r 723.llvm_r \
             727.cppcheck_r 729.abc_r 734.vpr_r 735.gem5_r 750.sealcrypto_r 753.ns3_r 777.zstd_r",
        ),
        (
            "fp_rate",
            "709.cactus_r 722.palm_r 731.astcenc_r 736.ocio_r 737.gmsh_r 748.flightdm_r 749.fotonik3d_r \
             765.roms_r 766.femflow_r 767.nest_r 772.marian_r 782.lbm_r",
        ),
        (
            "int_speed",
            "801.xz_s 807.ntest_s 817.flac_s 821.gcc_s 823.llvm_s 827.cppcheck_s 829.abc_s 834.vpr_s \
             835.gem5_s 838.diamond_s 846.minizinc_s 853.ns3_s 854.graph500_s",
        ),
        (
            "fp_speed",
            "800.pot3d_s 803.sph_exa_s 809.cactus_s 811.tealeaf_s 816.nab_s 820.cloverleaf_s 822.palm_s \
             849.fotonik3d_s 857.namd_s 865.roms_s 867.nest_s 872.marian_s 881.neutron_s",
        ),
    ],
};

const CPU2006: Suite = Suite {
    home: HOMES[1],
    classes: &[
        (
            "int",
            "400.perlbench 401.bzip2 403.gcc 429.mcf 445.gobmk 456.hmmer 458.sjeng 462.libquantum \
             464.h264ref 471.omnetpp 473.astar 483.xalancbmk",
        ),
        (
            "fp",
            "410.bwaves 416.gamess 433.milc 434.zeusmp 435.gromacs 436.cactusADM 437.leslie3d 444.namd \
             447.dealII 450.soplex 453.povray 454.calculix 459.GemsFDTD 465.tonto 470.lbm 481.wrf 482.sphinx3",
        ),
    ],
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workload {
    pub name: String,
    pub class: Option<&'static str>,
    /// One of [`HOMES`].
    pub home: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Filter {
    Speed,
    Rate,
}

impl Suite {
    fn workloads(&self) -> impl Iterator<Item = Workload> {
        self.classes.iter().flat_map(move |&(class, names)| {
            names.split(' ').map(move |name| Workload {
                name: name.to_owned(),
                class: Some(class),
                home: self.home,
            })
        })
    }
}

/// All the workloads of each suite that has one among the `folders` of `home`.
pub fn on_disk(home: &'static str, mut folders: Vec<String>) -> Vec<Workload> {
    folders.sort();
    let mut workloads = Vec::new();
    for suite in SUITES.iter().filter(|suite| suite.home == home) {
        if suite.workloads().any(|workload| folders.binary_search(&workload.name).is_ok()) {
            workloads.extend(suite.workloads());
        }
    }
    // The CPU2026 list is not SPEC's own, so a folder that is named like its workloads counts too.
    folders.retain(|name| looks_like_cpu2026(name) && !workloads.iter().any(|known| known.name == *name));
    workloads.extend(folders.into_iter().map(|name| Workload { name, class: None, home }));
    workloads
}

fn looks_like_cpu2026(name: &str) -> bool {
    matches!(name.as_bytes(), [b'7' | b'8', b'0'..=b'9', b'0'..=b'9', b'.', word @ .., b'_', b'r' | b's']
        if word.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'))
}

/// The workloads that `names` mean, each once and in that order, or all of the tree's.
pub fn choose(in_tree: &[Workload], names: &[String], filter: Option<Filter>) -> Result<Vec<Workload>> {
    let mut chosen = if names.is_empty() { in_tree.to_vec() } else { Vec::new() };
    for name in names {
        let is_meant =
            |workload: &Workload| workload.name == *name || workload.name.split('.').any(|half| half == name);
        let mut found: Vec<Workload> =
            in_tree.iter().filter(|workload| is_meant(workload)).cloned().collect();
        if found.is_empty() {
            found.extend(SUITES.iter().flat_map(Suite::workloads).find(is_meant));
        }
        match found.as_slice() {
            [workload] if chosen.contains(workload) => {}
            [workload] => chosen.push(workload.clone()),
            [] => {
                let known = list(in_tree.iter().map(|workload| &workload.name));
                bail!(UsageError(format!("unknown workload '{}'; this suite has {known}", excerpt(name))));
            }
            several => {
                let meanings = list(several.iter().map(|workload| &workload.name));
                bail!(UsageError(format!("workload '{name}' could be any of {meanings}")));
            }
        }
    }
    if let Some(filter) = filter {
        let suffix = if filter == Filter::Speed { "_s" } else { "_r" };
        chosen.retain(|workload| workload.name.ends_with(suffix));
        if chosen.is_empty() {
            bail!("--filter leaves no workload: none of those chosen ends in {suffix}");
        }
    }
    Ok(chosen)
}
