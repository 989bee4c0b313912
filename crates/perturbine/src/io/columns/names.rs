//! The one list of what columns are called.

use std::sync::LazyLock;

use itertools::Itertools;
use strum::IntoStaticStr;

/// What a column can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Role {
    Gene,
    /// A gene's number in a database.
    Identifier,
    /// Names or numbers the rows, whatever they are.
    Key,
    Perturbation,
    Sample,
    From,
    To,
    Weight,
    Label,
    Set,
    Prior,
    LogFoldChange,
    /// A ratio.
    FoldChange,
    /// Another measure of an effect's size.
    Size,
    ZScore,
    Score,
    StandardError,
    PValue,
    AdjustedPValue,
    /// What else a test reports, and other numbers that measure no strength.
    Statistic,
    Count,
    Category,
    /// Text or numbers that only describe a row.
    Remark,
}

/// Each role's names, the likeliest first, in lower case and with only letters and digits. A `*` stands for any other
/// whole words. A column has the roles of the longest entry that it matches.
const NAMES: &[(Role, &str)] = &[
    (
        Role::Gene,
        "gene effect genesymbol symbol officialsymbol hgncsymbol preferredname genename externalgenename featurename \
         genes symbols genenames genesymbols names feature variable response *symbol name node protein interactor \
         participant interactingprotein hits knownhits positives essentials *gene *genes partner entity",
    ),
    (
        Role::Identifier,
        "geneid geneids responseid featureid ensemblgeneid ensembl* ensg entrez* *entrez ncbigeneid orf probe \
         probeid probeset probesetid flybase* fbgn uniprot* stringid hgnc hgncid accession refseq* systematicname \
         locustag omim mim",
    ),
    (Role::Key, "id identifier *id *ids index row rowname rownames rn"),
    (
        Role::Perturbation,
        "perturbation perturbations perturbed perturbedgene pert perturbation* knockdown knockout ko kd mutant \
         regulator tf source grnatarget targetgene genetarget target targetid contrast comparison condition treatment \
         genotype guide guideid grna grnaid sgrna sirna shrna group cluster",
    ),
    (
        Role::Sample,
        "sample samples sampleid samplename column experiment cell cellid barcode cellline modelid depmapid",
    ),
    (Role::From, "upstream regulator source parent bait query"),
    (Role::To, "downstream regulated target targets child prey"),
    (Role::Weight, "weight edgeweight combinedscore score confidence confidencescore correlation pint"),
    (Role::Label, "label labels hit ishit class known positive essential truth status"),
    (Role::Set, "set geneset setname gsname pathway term"),
    (Role::Prior, "prior logodds"),
    (
        Role::LogFoldChange,
        "log2foldchange logfoldchange logfoldchanges logfc log2fc lfc l2fc log2ratio logratio *log2foldchange \
         *logfoldchange *log2fc *logfc *lfc lfc* logfc* log2fc* log2foldchange*",
    ),
    (Role::FoldChange, "foldchange foldchanges fc ratio *foldchange"),
    (Role::Size, "beta bf effect effectsize estimate coef coefficient *beta *bf *effect"),
    (Role::ZScore, "zscore normz zvalue z *zscore *normz *z"),
    (Role::Score, "score *score"),
    (Role::StandardError, "standarderror lfcse stderr stderror se std sd *se"),
    (Role::PValue, "pvalue pval pvalues pvals p rawp *pvalue *pval pvalue* pval* negscore posscore"),
    (
        Role::AdjustedPValue,
        "padj fdr adjpval pvaladj pvalsadj adjpvalue adjustedpvalue pvalueadj pvalueadjusted padjust padjusted adjp \
         adjustedp qvalue qval qvalues qvals q bh bonferroni fwer *fdr fdr* *padj padj* *adjpval *adjpvalue \
         *adjustedpvalue pvaladj* pvalueadj* *qvalue *qval *correctedpvalue *fdrpvalue *bhpvalue holm",
    ),
    (
        Role::Statistic,
        "basemean logcpm aveexpr stat statistic scores t f b lr sumz recall precision pct* distance poslfc",
    ),
    (
        Role::Count,
        "rank* *rank num* n* count *count *counts *sgrna *sgrnas *guides *goodsgrna curationeffort reads *reads no",
    ),
    (
        Role::Category,
        "interaction interactiontype *interaction relation *type category kind sign direction directed is* mor",
    ),
    (
        Role::Remark,
        "description *description desc remark remarks comment comments note notes annotation alias aliases synonyms \
         fullname *biotype reference references sources evidence method location selected consensus* source \
         approvedname title *taxon *taxid *taxonid length genelength start end *position chr chromosome strand year \
         pubmed* pmid* suid",
    ),
];

/// What tells an edge's first end from its second, alone or beside a name of genes, as in `gene_a` and `gene_b`.
pub(crate) const ENDS: [[&str; 2]; 15] = [
    ["upstream", "downstream"],
    ["source", "target"],
    ["from", "to"],
    ["regulator", "target"],
    ["tf", "target"],
    ["kinase", "substrate"],
    ["bait", "prey"],
    ["cause", "effect"],
    ["src", "dst"],
    ["left", "right"],
    ["v1", "v2"],
    ["x1", "x2"],
    ["a", "b"],
    ["x", "y"],
    ["1", "2"],
];

/// The words for labels, besides 1 for a hit, and 0 or −1 for a non-hit.
pub(crate) const HITS: [&str; 10] = ["true", "yes", "y", "t", "+", "hit", "positive", "pos", "essential", "known"];
pub(crate) const NON_HITS: [&str; 10] =
    ["false", "no", "n", "f", "-", "nonhit", "nohit", "negative", "neg", "nonessential"];

/// A name, a role that it has, and its place among that role's names.
type Entry = (&'static str, Role, usize);

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let entries = |&(role, names): &(Role, &'static str)| {
        names.split_whitespace().enumerate().map(move |(place, name)| (name, role, place))
    };
    NAMES.iter().flat_map(entries).sorted_by_key(|entry| entry.0).collect()
});

fn entries(name: &str) -> Option<&'static [Entry]> {
    let rest = &ENTRIES[ENTRIES.partition_point(|entry| entry.0 < name)..];
    rest.chunk_by(|a, b| a.0 == b.0).next().filter(|found| found[0].0 == name)
}

/// No entry is longer.
const LONGEST: usize = 24;

/// A column's name as the list reads it.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// In lower case, with only its letters and digits. So `neg|lfc` matches R's `neg.lfc`.
    pub(crate) plain: String,
    roles: &'static [Entry],
}

impl Name {
    pub(crate) fn new(name: &str) -> Self {
        // Where words start in `plain`: after punctuation, and at the capitals of camel case.
        let (mut plain, mut starts, mut last) = (String::new(), Vec::new(), 'A');
        for letter in name.chars() {
            if letter.is_alphanumeric() {
                let is_start = !last.is_alphanumeric() || last.is_lowercase() && letter.is_uppercase();
                starts.extend((is_start && !plain.is_empty()).then_some(plain.len()));
                plain.extend(letter.to_lowercase());
            }
            last = letter;
        }
        let heads = starts.iter().chain([&plain.len()]).map(|&end| (&plain[..end], "", "*")).collect_vec();
        let tails = starts.iter().chain(&[0]).map(|&start| (&plain[start..], "*", ""));
        let matches = heads.into_iter().chain(tails).chain([(&plain[..], "", "")]).filter(|it| it.0.len() < LONGEST);
        let matches = matches
            .filter_map(|(words, before, after)| Some((words.len(), entries(&[before, words, after].concat())?)));
        let whole = if plain.is_empty() { &[("", Role::Key, 0)][..] } else { &[] };
        Self { roles: matches.max_by_key(|it| it.0).map_or(whole, |it| it.1), plain }
    }

    /// The name's place among those of `role`.
    pub(crate) fn place(&self, role: Role) -> Option<usize> {
        self.roles.iter().find(|it| it.1 == role).map(|it| it.2)
    }

    pub(crate) fn is(&self, roles: &[Role]) -> bool {
        self.roles.iter().any(|it| roles.contains(&it.1))
    }

    pub(crate) fn is_known(&self) -> bool {
        !self.roles.is_empty()
    }

    /// Whether it can hardly be a gene's. `TF`, `to`, `SET`, `ID1` and `RANK` all are.
    pub(crate) fn is_heading(&self) -> bool {
        use Role::*;
        let is_word = self.plain == "id" || self.plain.len() > 2 && self.plain.chars().all(char::is_alphabetic);
        is_word
            && !HITS.contains(&&*self.plain)
            && self.is(&[Gene, Identifier, Key, Perturbation, From, To, Label, Weight, Category, Remark])
    }

    /// If this and `other` name an edge's two ends, how well: symbols first, and identifiers last.
    pub(crate) fn pairs_with(&self, other: &Self) -> Option<(usize, usize)> {
        let rank = |[first, second]: &[&str; 2]| {
            let before = self.plain.strip_prefix(first).filter(|&stem| Some(stem) == other.plain.strip_prefix(second));
            let after = self.plain.strip_suffix(first).filter(|&stem| Some(stem) == other.plain.strip_suffix(second));
            let stem = Self::new(before.or(after)?);
            let kinds = [(0, Role::Gene), (2, Role::Identifier), (3, Role::Key)];
            match stem.plain.is_empty() {
                true => (first.len() > 1).then_some((1, 0)),
                false => kinds.into_iter().find_map(|(kind, role)| Some((kind, stem.place(role)?))),
            }
        };
        ENDS.iter().find_map(rank)
    }
}
