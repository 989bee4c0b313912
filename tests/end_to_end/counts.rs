//! From files of counts to effects and a hierarchy.

use itertools::Itertools;
use rust_hdf5::H5File;

use crate::harness::{Folder, numbers};

const SHEET: &str = "--samples c/cells.tsv --control control";

fn small() -> Folder {
    let folder = Folder::new();
    folder.run("simulate cells --genes 3 --effects 60 --cells 30 --out c");
    folder
}

/// Writes the simulated cells as h5ad, with logs in `X` and the counts in `layers`, in the given form.
fn write_h5ad(folder: &Folder, form: &str, layers: &[&str]) {
    let text = folder.read("c/matrix.mtx");
    let entry =
        |line: &str| line.split(' ').map(|it| it.parse::<usize>().unwrap()).collect_tuple::<(_, _, _)>().unwrap();
    let ((genes, cells, _), entries) = (entry(text.lines().nth(1).unwrap()), text.lines().skip(2).map(entry));
    let turn = |(gene, cell, count)| {
        if form == "csc" { (gene - 1, cell - 1, count as f32) } else { (cell - 1, gene - 1, count as f32) }
    };
    let entries = entries.map(turn).sorted_by_key(|it| (it.0, it.1)).collect_vec();
    let file = H5File::create(folder.path("c.h5ad")).unwrap();
    let (root, shape) = (file.root_group(), [cells as u64, genes as u64]);
    let inner = root.create_group("layers").unwrap();
    for (parent, name) in layers.iter().map(|name| (&inner, *name)).chain([(&root, "X")]) {
        let values = entries.iter().map(|it| if name == "X" { it.2.ln_1p() } else { it.2 }).collect_vec();
        if form == "dense" {
            let mut dense = vec![0.0; cells * genes];
            entries.iter().zip(values).for_each(|(it, value)| dense[it.0 * genes + it.1] = value);
            parent.new_dataset::<f32>().shape(shape).create(name).unwrap().write_raw(&dense).unwrap();
            continue;
        }
        let group = parent.create_group(name).unwrap();
        group.set_attr_string("encoding-type", &format!("{form}_matrix")).unwrap();
        group.set_attr_array_numeric("shape", &shape).unwrap();
        group.new_dataset::<f32>().shape([values.len() as u64]).create("data").unwrap().write_raw(&values).unwrap();
        let starts = (0..=if form == "csc" { genes } else { cells })
            .map(|line| entries.partition_point(|it| it.0 < line) as i64);
        for (name, list) in
            [("indices", entries.iter().map(|it| it.1 as i64).collect_vec()), ("indptr", starts.collect())]
        {
            group.new_dataset::<i64>().shape([list.len() as u64]).create(name).unwrap().write_raw(&list).unwrap();
        }
    }
    let (sheet, features) = (folder.rows("c/cells.tsv"), folder.read("c/features.tsv"));
    let [obs, var] = ["obs", "var"].map(|name| root.create_group(name).unwrap());
    [&obs, &var].iter().for_each(|table| table.set_attr_string("_index", "_index").unwrap());
    for (name, column) in [("_index", "cell"), ("target", "perturbation")] {
        obs.write_vlen_strings(name, &sheet.iter().map(|row| row[column].as_str()).collect_vec()).unwrap();
    }
    var.write_vlen_strings("_index", &features.lines().map(|line| &line[..3]).collect_vec()).unwrap();
    drop((root, inner, obs, var));
    file.close().unwrap();
}

#[test]
fn simulated_cells_give_their_hierarchy_in_one_command_or_two() {
    let folder = Folder::new();
    folder.run("simulate cells --out c");
    folder.run(&format!("nem --counts c {SHEET} --batch-column batch --bootstrap 3 --out one"));
    folder.run(&format!("contrast --counts c {SHEET} --batch-column batch --out effects"));
    folder.run("nem --effects effects/effects.tsv --out two");
    for out in ["one", "two"] {
        assert_eq!(folder.relations(&format!("{out}/relations.tsv")), folder.relations("c/truth.tsv"), "{out}");
    }
    assert!(folder.rows("one/relations.tsv").iter().any(|row| row["support"] == "1"));
    assert_eq!(folder.read("one/perturbations.tsv"), folder.read("effects/perturbations.tsv"));
}

#[test]
fn every_form_of_h5ad_gives_the_folders_effects_from_its_raw_counts() {
    let folder = small();
    folder.run(&format!("contrast --counts c {SHEET} --out o"));
    let z_scores =
        || folder.rows("o/effects.tsv").iter().map(|row| row["z_score"].parse::<f64>().unwrap()).collect_vec();
    let (expected, line) = (z_scores(), "contrast --counts c.h5ad --control control --out o");
    for form in ["csr", "csc", "dense"] {
        write_h5ad(&folder, form, &["umis"]);
        folder.run(line);
        assert!(z_scores().iter().zip_eq(&expected).all(|(a, b)| (a - b).abs() < 1e-3), "{form}");
    }
    write_h5ad(&folder, "csr", &[]);
    folder.refuse(line, &["none of its layers holds raw counts", "X"]);
    write_h5ad(&folder, "csr", &["spliced", "unspliced"]);
    folder.refuse(line, &["X, spliced, unspliced with the option layer"]);
    folder.refuse(&format!("{line} --layer spliced --batch-column lane"), &["no column lane", "the columns target"]);
    let whole = std::fs::read(folder.path("c.h5ad")).unwrap();
    for tenths in 0..10 {
        folder
            .write("c.h5ad", &whole[..whole.len() * tenths / 10])
            .refuse(&format!("{line} --layer spliced"), &["c.h5ad"]);
    }
}

#[test]
fn a_cut_or_oversized_matrix_and_an_absent_control_are_refused() {
    let (folder, line) = (small(), format!("contrast --counts c {SHEET} --out o"));
    folder.refuse(
        "contrast --counts c --samples c/cells.tsv --control NT --out o",
        &["labelled NT", "control (120), S1 (30)"],
    );
    let whole = folder.read("c/matrix.mtx");
    for cut in [&whole[..whole.len() - 1], &whole[..=whole.trim_end().rfind('\n').unwrap()], &whole[..60]] {
        folder.write("c/matrix.mtx", cut).refuse(&line, &["matrix.mtx", "cut short"]);
    }
    folder.write("c/matrix.mtx", whole.replacen("60 210", "60 9000000000", 1)).refuse(&line, &["60 by 9000000000"]);
    folder.write("c/matrix.mtx", whole + "61 1 1\n").refuse(&line, &["outside the matrix"]);
}

#[test]
fn guides_label_cells_from_a_table_or_from_their_own_rows_and_are_no_effects() {
    let folder = small();
    let (cells, matrix) = (folder.rows("c/cells.tsv"), folder.read("c/matrix.mtx"));
    let targets = ["S1", "S2", "S3", "control"];
    // The first cell has no guide, and the second has two.
    let found = cells
        .iter()
        .enumerate()
        .skip(1)
        .map(|(cell, row)| (cell, row["perturbation"].as_str()))
        .chain([(1, "S2")])
        .collect_vec();
    let row = |target| 61 + targets.iter().position(|&it| it == target).unwrap();
    let entries = matrix
        .lines()
        .skip(2)
        .map(String::from)
        .chain(found.iter().map(|it| format!("{} {} 20", row(it.1), it.0 + 1)))
        .collect_vec();
    let guides = |line: fn(&str) -> String| targets.map(line).concat();
    folder
        .write(
            "c/matrix.mtx",
            format!("{}\n64 210 {}\n{}\n", matrix.lines().next().unwrap(), entries.len(), entries.join("\n")),
        )
        .write(
            "c/features.tsv",
            folder.read("c/features.tsv") + &guides(|it| format!("{it}a\t{it}a\tCRISPR Guide Capture\n")),
        )
        .write("guides.csv", format!("id,target_gene\n{}", guides(|it| format!("{it}a,{it}\n"))))
        .write(
            "found.csv",
            format!("cell,gene\n{}", found.iter().map(|it| format!("cell{},{}\n", it.0 + 1, it.1)).join("")),
        );
    folder.refuse("contrast --counts c --control control --out o", &["S1a", "option guides"]);
    for labels in ["--guides guides.csv", "--samples found.csv"] {
        folder.run(&format!("contrast --counts c {labels} --control control --out o"));
        let account = &folder.json("o/summary.json")["counts"];
        assert_eq!(
            ["used", "unlabelled", "several", "genes"].map(|count| &account[count]),
            [208, 1, 1, 60],
            "{labels}"
        );
        assert!(folder.rows("o/effects.tsv").iter().all(|row| row["gene"].starts_with('G')));
    }
}

#[test]
#[ignore = "needs the shared data"]
fn real_screens_show_their_knock_downs_and_the_interferon_pathway() {
    let (folder, files) = (Folder::new(), "shared/data/formats/single_cell");
    folder.run(&format!("contrast --counts {files}/igvf_gasperini.h5mu --control non-targeting --out o"));
    let promoters =
        folder.rows("o/perturbations.tsv").into_iter().filter(|row| row["perturbation"].starts_with("ENSG"));
    let own = numbers(&promoters.collect_vec(), "perturbation", "own_z_score");
    assert!(own.len() == 10 && own.values().all(|&z| z < -3.0), "{own:?}");

    let papalexi = "shared/data/nem/papalexi2021";
    for counts in [
        format!("{files}/igvf_papalexi.h5mu --batch-column replicate"),
        format!("{papalexi} --samples {papalexi}/cells.tsv.gz --perturbation-column target --batch-column replicate"),
    ] {
        folder.run(&format!("nem --counts {counts} --control non-targeting --out fit"));
        assert!(folder.read("fit/groups.tsv").contains("IFNGR1+IFNGR2+JAK2+STAT1"), "{counts}");
    }
    folder.run("contrast --counts shared/data/nem/angeles2018/counts.tsv.gz --control control --out o");
    assert!(
        numbers(&folder.rows("o/perturbations.tsv"), "perturbation", "effects").values().all(|&count| count > 500.0)
    );
}

#[test]
#[ignore = "needs the shared data"]
fn every_layout_of_real_files_is_read() {
    let (folder, files) = (Folder::new(), "shared/data/formats/single_cell");
    for version in ["v1", "v3"] {
        let barcodes = crate::harness::shared(&format!(
            "{}/cellranger_{version}_mtx/barcodes.tsv{}",
            &files[7..],
            if version == "v1" { "" } else { ".gz" }
        ));
        let cells = perturbine::io::read_genes(barcodes, &Default::default()).unwrap();
        let lines = cells.iter().zip(["a", "b"].iter().cycle()).map(|(cell, label)| format!("{cell},{label}\n"));
        folder.write("sheet.csv", format!("cell,target\n{}", lines.collect::<String>()));
        let [text, binary] = ["_mtx", ".h5"].map(|form| {
            folder.run(&format!(
                "contrast --counts {files}/cellranger_{version}{form} --samples sheet.csv --control a --bulk no --out o"
            ));
            folder.read("o/effects.tsv")
        });
        assert_eq!(text, binary);
    }
    for (file, options, words) in [
        ("anndata_v0.5.0.h5ad", "", "raw counts, which are whole numbers; they are X, raw"),
        ("anndata_v0.7.0.h5ad", "--perturbation-column obs_cat", "one of "),
        ("anndata_v0.7.8.h5ad", "--perturbation-column obs_cat --layer raw", "one of "),
        ("cleanser_small.h5mu", "--perturbation-column gene_name", "one of CD81 (180)"),
        ("mudata_v0.4.1.h5mu", "--modality mod2 --perturbation-column arange", "one of 0 (1), 1 (1)"),
        ("cellranger_v1_two_genomes.h5", "", "another_genome, hg19_chr21"),
    ] {
        folder.refuse(&format!("contrast --counts {files}/{file} {options} --out o"), &[words]);
    }
}
