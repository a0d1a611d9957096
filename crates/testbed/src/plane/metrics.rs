/// One scrape, in Prometheus's text format.
#[derive(Clone, Debug)]
pub struct Metrics(pub String);

impl Metrics {
    /// The sum of the series called `name` that have all of `labels`, or `None` if there is none.
    pub fn sum(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        let values = self.0.lines().filter_map(|line| {
            let (series, value) = line.strip_prefix(name)?.rsplit_once(' ')?;
            let has = |(label, value): &(&str, &str)| {
                let preceded = |by| series.contains(&format!("{by}{label}=\"{value}\""));
                preceded('{') || preceded(',')
            };
            let named = series.is_empty() || series.starts_with('{');
            (named && labels.iter().all(has)).then(|| value.parse::<f64>().ok())?
        });
        values.reduce(|sum, value| sum + value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_labels_match_whole() {
        let metrics = Metrics("a{k=\"x\"} 1\na{j=\"y\",k=\"x\"} 2\na{kk=\"x\"} 4\na_b 8\n".into());
        assert_eq!(metrics.sum("a", &[]), Some(7.0));
        assert_eq!(metrics.sum("a", &[("k", "x")]), Some(3.0));
        assert_eq!(metrics.sum("a", &[("k", "z")]), None);
    }
}
