package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"reqledger/internal/probe"
)

// WriteProbe reports a probe, in any of Formats.
func WriteProbe(w io.Writer, format string, r *probe.Results, o Options) error {
	s, err := SummariseProbe(r, o.Baseline)
	if err != nil {
		return err
	}
	d := DescribeProbe(s)
	s.Words = wordsOf(d)
	return forms{
		document: d, simulated: s.Simulated, predictions: s.Predictions, runs: s.Runs(),
		json: func() error { return writeJSON(w, s) },
		csv:  func() error { return writeProbeCSV(w, s) },
		html: func() error { return o.Pages.Probe(w, r, s) },
	}.write(w, format, o)
}

// writeProbeCSV writes one row for each trial. ReadTable reads it back.
func writeProbeCSV(w io.Writer, s *ProbeSummary) error {
	metrics := probe.MetricsOf(s.Kind).Names()
	rows := [][]string{slices.Concat([]string{"arm", "seed", "status"}, metrics,
		[]string{"voided", "shape", "answer", "cause", "reason", "censored", "probe", "model", "simulated"},
		[]string{"cut_off", "reasoning_tokens", "served_model", "mixed_models", "versions", "answered_by"})}
	for _, trial := range s.Trials {
		row := []string{inert(trial.Arm), strconv.Itoa(trial.Seed), trial.Status}
		for _, metric := range metrics {
			cell := ""
			if value, scored := trial.Values[metric]; scored {
				cell = strconv.FormatFloat(value, 'f', -1, 64)
			}
			row = append(row, cell)
		}
		row = append(row, strconv.Itoa(len(trial.Voided)), inert(trial.Shape), inert(trial.Answer),
			inert(string(trial.Cause)), inert(trial.Reason), strconv.FormatBool(trial.Cause.TooLong()),
			inert(string(s.Kind)), inert(s.Model), strconv.FormatBool(s.Simulated))
		rows = append(rows, append(row, strconv.Itoa(trial.CutOffReplies), strconv.Itoa(trial.Reasoning),
			servedCell(trial.Run, s.Model), strconv.FormatBool(s.MixedModels), versionsCell(s.Versions),
			inert(s.AnsweredBy)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}
