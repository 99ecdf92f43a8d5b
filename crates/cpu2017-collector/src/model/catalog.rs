//! The scored workloads of each edition of SPEC CPU, and choosing among them.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use clap::ValueEnum;
use shared::base::UsageError;
use shared::base::text::{excerpt, list};

/// The class of each suite with its workloads, in the order of the output.
struct Edition(&'static [(&'static str, &'static str)]);

const EDITIONS: [Edition; 3] = [CPU2017, CPU2026, CPU2006];

const CPU2017: Edition = Edition(&[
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
]);

const CPU2026: Edition = Edition(&[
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
]);

const CPU2006: Edition = Edition(&[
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
]);

/// Workloads that have one score together, such as CPU2017's intrate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suite {
    pub class: &'static str,
    members: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workload {
    pub name: String,
    pub suite: Option<Suite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Filter {
    Speed,
    Rate,
}

/// Which workloads the user wants.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Workloads and suites, as typed; empty for all.
    pub names: Vec<String>,
    pub filter: Option<Filter>,
}

impl Edition {
    fn suites(&self) -> impl Iterator<Item = Suite> + use<> {
        self.0.iter().map(|&(class, members)| Suite { class, members })
    }
}

impl Suite {
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.members.split(' ')
    }

    fn workloads(self) -> impl Iterator<Item = Workload> {
        self.names().map(move |name| Workload { name: name.to_owned(), suite: Some(self) })
    }

    /// By its class, `int_rate`, or as runcpu spells it, `intrate`.
    fn is_called(self, name: &str) -> bool {
        self.class == name || self.class.replace('_', "") == name
    }
}

impl Workload {
    pub fn class(&self) -> Option<&'static str> {
        self.suite.map(|suite| suite.class)
    }

    pub fn is_of_cpu2006(&self) -> bool {
        self.name.starts_with('4')
    }

    fn is_called(&self, name: &str) -> bool {
        self.name == name || self.name.split('.').any(|half| half == name)
    }
}

impl Filter {
    pub fn admits(self, workload: &Workload) -> bool {
        workload.name.ends_with(self.suffix())
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::Speed => "_s",
            Self::Rate => "_r",
        }
    }
}

impl Choice {
    /// The workloads that are meant, each once and in the order typed.
    pub fn among(&self, at_hand: &[Workload]) -> Result<Vec<Workload>> {
        let mut chosen = if self.names.is_empty() { at_hand.to_vec() } else { Vec::new() };
        for name in &self.names {
            for workload in meaning(name, at_hand)? {
                if !chosen.contains(&workload) {
                    chosen.push(workload);
                }
            }
        }
        if let Some(filter) = self.filter {
            chosen.retain(|workload| filter.admits(workload));
            if chosen.is_empty() {
                bail!("--filter leaves no workload: none of those chosen ends in {}", filter.suffix());
            }
        }
        Ok(chosen)
    }
}

/// The workloads of a suite, or one workload. Those at hand go before any of the same name in other editions.
fn meaning(name: &str, at_hand: &[Workload]) -> Result<Vec<Workload>> {
    let suites_at_hand = at_hand.iter().filter_map(|workload| workload.suite);
    if let Some(suite) = suites_at_hand.chain(suites()).find(|suite| suite.is_called(name)) {
        return Ok(suite.workloads().collect());
    }
    let mut found: Vec<_> = at_hand.iter().filter(|workload| workload.is_called(name)).cloned().collect();
    if found.is_empty() {
        found.extend(suites().flat_map(Suite::workloads).find(|workload| workload.is_called(name)));
    }
    match found.len() {
        0 => {
            let known = list(at_hand.iter().map(|workload| &workload.name));
            bail!(UsageError(format!("unknown workload '{}'; there are {known}", excerpt(name))))
        }
        1 => Ok(found),
        _ => {
            let meanings = list(found.iter().map(|workload| &workload.name));
            bail!(UsageError(format!("workload '{name}' could be any of {meanings}")))
        }
    }
}

fn suites() -> impl Iterator<Item = Suite> {
    EDITIONS.iter().flat_map(Edition::suites)
}

/// Whether `name` is that of a scored workload, which specrand is not.
pub fn is_workload(name: &str) -> bool {
    looks_like_cpu2026(name) || suites().flat_map(Suite::names).any(|known| known == name)
}

/// The CPU2026 list is not SPEC's own, so whatever is named like its workloads counts too.
fn looks_like_cpu2026(name: &str) -> bool {
    matches!(name.as_bytes(), [b'7' | b'8', b'0'..=b'9', b'0'..=b'9', b'.', word @ .., b'_', b'r' | b's']
        if word.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'))
}

/// All the workloads of each edition that has one among `names`, in the order of the output.
pub fn editions_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Workload> {
    let mut names: BTreeSet<&str> = names.into_iter().collect();
    let mut workloads = Vec::new();
    for edition in &EDITIONS {
        let before = names.len();
        edition.suites().flat_map(Suite::names).for_each(|name| _ = names.remove(name));
        if names.len() < before {
            workloads.extend(edition.suites().flat_map(Suite::workloads));
        }
    }
    let unlisted = names.into_iter().filter(|name| looks_like_cpu2026(name));
    workloads.extend(unlisted.map(|name| Workload { name: name.to_owned(), suite: None }));
    // A tree's `benchspec/CPU` goes before its `benchspec/CPU2006`.
    workloads.sort_by_key(Workload::is_of_cpu2006);
    workloads
}
