//! The further fields of `perf script -F`, as perf 6.1 lays them out, and stacks that lack the kernel.

use serde_json::{Value, json};

use crate::layouts::sums;
use crate::support::Sandbox;

const HEADING: &str = "app 17479 [001]   468.757498:    1003009 cpu-clock: ";
const BEFORE_ADDRESS: [&str; 4] = [
    "",
    "               0",
    "    7f02f4e15010 table+0x10 (/opt/data.so)",
    "      1e05080021 |OP N/A|LVL N/A or N/A|SNP N/A|TLB N/A|LCK N/A|BLK  N/A",
];
const AFTER_ADDRESS: [&str; 8] = [
    "",
    "               0",
    "       1b2c3d4e5 4K 2M",
    " N/A",
    " ilen: 4 insn: 48 89 45 f8",
    " ABI:2    AX:0xffffffffffffffda    BX:0xbac        1b2c3d4e5",
    " 0x55f7ea123176/0x55f7ea123180/P/-/-/3  0x55f7ea123100/0x55f7ea123170/M/-/-/9 ",
    "\t IPC: 0.75 (3/4) ",
];

fn read(sandbox: &Sandbox, text: &str, flags: &str) -> Value {
    let run = sandbox.write("s", text).run(&format!("s --format json {flags}"));
    assert_eq!(run.err, "", "{text}");
    run.json()
}

#[test]
fn further_fields_stay_out_of_names() {
    let sandbox = Sandbox::new();
    for (frame, module) in [("f(int, long)+0x1a (/opt/my app)", Some("my app")), ("f(int, long)", None)] {
        for (before, after) in BEFORE_ADDRESS.into_iter().cycle().zip(AFTER_ADDRESS) {
            let flat = format!("             {HEADING}{before}     5624342cf14f {frame}{after}\n");
            let stack = format!("{HEADING}{before}\n\t            11ed {frame}\n{after}\n");
            for sample in [flat, stack] {
                let expected =
                    json!([{"module": module, "function": "f(int, long)", "samples": 2, "percent": 100.0}]);
                assert_eq!(read(&sandbox, &sample.repeat(2), "")["functions"], expected, "{sample}");
            }
        }
    }
}

#[test]
fn the_time_of_day_is_no_part_of_a_thread() {
    let heading = HEADING.replace("[001]", "[001] U     2026-03-01 11:33:39.462904");
    let summary = read(&Sandbox::new(), &format!("{heading}\n\t    11ed f (/app)\n\n"), "");
    assert_eq!(sums(&summary["threads"], "thread"), json!({"app": 1}));
}

#[test]
fn inlined_frames_are_found_with_source_lines_and_without_modules() {
    let stacks = [
        "\t    1150 mix+0x27\n  hash.h:4 (inlined)\n\t    1150 work+0x27 (/app)\n  my app.c:20\n\n|20     mix(x);\n",
        "\t    1150 mix+0x27 (inlined)\n\t    1150 work+0x27\n\n",
    ];
    for stack in stacks {
        let summary = read(&Sandbox::new(), &format!("{HEADING}\n{stack}").repeat(2), "--children");
        assert_eq!(
            sums(&summary["functions"], "function"),
            json!({"work": 2, "mix (inlined)": 0}),
            "{stack}"
        );
    }
}

#[test]
fn brackets_are_a_module_only_where_they_can_be() {
    let sandbox = Sandbox::new();
    let function = |frame: &str, caller: &str| {
        let summary =
            read(&sandbox, &format!("{HEADING}\n\t    11ed {frame}\n\t    13bf main{caller}\n\n"), "");
        json!([summary["functions"][0]["module"], summary["functions"][0]["function"]])
    };
    assert_eq!(function("apply (interp.py:40)", ""), json!([null, "apply (interp.py:40)"]));
    assert_eq!(function(" ()", " (/app)"), json!(["[unknown]", "0x00000000000011ed"]));
}

#[test]
fn a_thread_whose_name_passes_for_an_address_is_no_frame() {
    let line = "              dd 14423 [000]   916.854427: syscalls:sys_enter_read: fd: 0x00000003\n";
    assert_eq!(Sandbox::new().write("s", line.repeat(3)).json("s")["total_samples"], 3);
}

#[test]
fn kernel_time_is_not_the_own_time_of_the_first_user_frame() {
    let sandbox = Sandbox::new();
    let sample = |mode: &str, frames: &str| {
        format!(
            "app 17482 {mode}  469.915609:    1003009 cpu-clock: \n{frames}\t   f79cd read+0xd (/lib/libc.so.6)\n\n"
        )
    };
    let kernel = "\tffffffff81ee931f read_zero+0x3f ([kernel.kallsyms])\n";
    let text = sample("K    ", "").repeat(2) + &sample("U    ", "") + &sample("K    ", kernel);
    let summary = read(&sandbox, &text, "--children");
    assert_eq!(sums(&summary["modules"], "module"), json!({"[kernel.kallsyms]": 3, "libc.so.6": 1}));
    assert_eq!(summary["functions"][0]["total_samples"], 4);

    let header = "# event : name = cpu-clock, , type = 1, exclude_callchain_kernel = 1, mmap2 = 1\n";
    sandbox.write("s", header.to_owned() + &sample("", "")).run("s").exits(1, "-F +misc");
}
