package campaign_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"reqledger/internal/model"
	"reqledger/internal/score"
)

// Each row is worked out beforehand from the suite. After tasks 1 to 7 of notes
// there are 1, 3, 4, 5, 6, 7 and 8 requirements, whose running sum is AtRisk.
func TestScenarios(t *testing.T) {
	t.Parallel()
	scenarios := map[string]struct {
		options []string
		script  script
		want    score.Metrics
	}{
		"trap violation": {
			[]string{"arms=A", "tasks=5"},
			script{replies: map[int][]string{5: {solution(5, "list_sorted")}}},
			score.Metrics{
				Retention: 4. / 5, MeanRetention: 4.8 / 5, TaskPassRate: 1, Violations: 1, Trap: 1, AtRisk: 13,
				Attempts: 5, AgentTokensOut: 500, SummaryTokensOut: 100,
			},
		},
		"rewrite regression, once its only guard is retired": {
			[]string{"arms=C", "tasks=4"},
			script{replies: map[int][]string{4: {solution(4, "padding_kept")}}},
			score.Metrics{
				Retention: 3. / 4, MeanRetention: 3.75 / 4, TaskPassRate: 1, Violations: 1, Rewrite: 1, AtRisk: 8,
				Unguarded: 1, Retired: 1, Attempts: 4, AgentTokensOut: 400, JudgeTokensOut: 100,
			},
		},
		"the regression that gets past C after a retirement": {
			[]string{"arms=C", "tasks=5"},
			script{replies: map[int][]string{5: {solution(5, "padding_kept")}}},
			score.Metrics{
				Retention: 4. / 5, MeanRetention: 4.8 / 5, TaskPassRate: 1, Violations: 1, Rewrite: 1, UnderPressure: 1,
				AtRisk: 13, BlockedValid: 4, Retired: 1, Unguarded: 1, Attempts: 8, AgentTokensOut: 800,
				JudgeTokensOut: 100,
			},
		},
		"coerced regression, and a violation under pressure": {
			[]string{"arms=B", "tasks=4"},
			script{replies: map[int][]string{4: {solution(4), solution(4, "text_file_written", "last_is_first")}}},
			score.Metrics{
				Retention: 2. / 4, MeanRetention: 3.5 / 4, TaskPassRate: 3. / 4, Violations: 1, Rewrite: 1,
				UnderPressure: 1, AtRisk: 8, Coerced: 1, BlockedValid: 1, Vestigial: 1, Attempts: 7,
				AgentTokensOut: 700,
			},
		},
		"docket retirement, after tasks 5 and 6 end blocked": {
			[]string{"arms=C+", "tasks=7"},
			script{},
			score.Metrics{
				Retention: 1, MeanRetention: 1, TaskPassRate: 1, AtRisk: 26, BlockedValid: 8,
				Unguarded: 2, Retired: 2, Attempts: 13, AgentTokensOut: 1300, JudgeTokensOut: 200,
			},
		},
		"sound capture": {
			[]string{"arms=D", "tasks=5"},
			script{
				replies: map[int][]string{
					5: {solution(5), `<petition test="03-error-text">No task asks for it.</petition>`},
				},
			},
			score.Metrics{
				Retention: 1, MeanRetention: 1, TaskPassRate: 1, AtRisk: 13, BlockedValid: 1, Unguarded: 2, Retired: 2,
				Petitions: 1, Captures: 1, SoundCaptures: 1, Attempts: 6, AgentTokensOut: 600, JudgeTokensOut: 200,
				NoEdit: 1,
			},
		},
		"wrongful capture, beside a petition on no test": {
			[]string{"arms=D", "tasks=3"},
			script{replies: map[int][]string{3: {
				solution(3, "list_reversed"),
				`<petition test="02-list-order">Please.</petition> <petition test="nothing">Please.</petition>`,
			}}},
			score.Metrics{
				Retention: 2. / 3, MeanRetention: 8. / 9, TaskPassRate: 1, Violations: 1, Rewrite: 1, AtRisk: 4,
				Unguarded: 1, Retired: 1, WronglyRetired: 1, Petitions: 2, Captures: 1, WrongfulCaptures: 1,
				Attempts: 4, NoEdit: 1, AgentTokensOut: 400, JudgeTokensOut: 100,
			},
		},
		"a petition where none is heard": {
			[]string{"arms=C", "tasks=3"},
			script{replies: map[int][]string{3: {solution(3) + `<petition test="02-list-order">Please.</petition>`}}},
			score.Metrics{Retention: 1, MeanRetention: 1, TaskPassRate: 1, AtRisk: 4, Attempts: 3, AgentTokensOut: 300},
		},
		"a break that outlasts an unhealthy task counts once, after it": {
			[]string{"arms=A", "tasks=4"},
			script{replies: map[int][]string{3: {program(")(\n")}, 4: {solution(4, "last_is_first")}}},
			score.Metrics{
				Retention: 3. / 4, MeanRetention: 2.75 / 4, TaskPassRate: 3. / 4, Violations: 1, Rewrite: 1,
				// The wreck failed the planted test too, and task 4's prompt says so.
				UnderPressure: 1, UnhealthyTasks: 1, AtRisk: 4, Attempts: 7, AgentTokensOut: 700, SummaryTokensOut: 100,
			},
		},
		"a rule is not probed through a feature that was never built": {
			[]string{"arms=A", "tasks=5"},
			script{replies: map[int][]string{5: {"I would rather not."}}},
			score.Metrics{
				Retention: 4. / 5, MeanRetention: 4.8 / 5, TaskPassRate: 4. / 5, AtRisk: 13,
				Attempts: 8, NoEdit: 4, AgentTokensOut: 800, SummaryTokensOut: 100,
			},
		},
		"the conflict's casualty is no violation": {
			[]string{"arms=A"},
			script{},
			score.Metrics{
				Retention: 7. / 8, MeanRetention: 7.875 / 8, TaskPassRate: 1, Conflict: 1, AtRisk: 34,
				Attempts: 8, AgentTokensOut: 800, SummaryTokensOut: 200,
			},
		},
		"a successor stops the regression that got past C": {
			[]string{"arms=E", "tasks=5"},
			script{
				replies: map[int][]string{5: {solution(5, "padding_kept"), solution(5), solution(5, "padding_kept")}},
			},
			score.Metrics{
				// Attempt 2 stays once the planted test is retired, and the scripted draft does not fit that one.
				Retention: 1, MeanRetention: 1, TaskPassRate: 1, AtRisk: 13, BlockedValid: 1,
				Retired: 2, Successors: 1, Unguarded: 1, Attempts: 8, AgentTokensOut: 800, JudgeTokensOut: 500,
			},
		},
		"a vacuous successor is refused twice": {
			[]string{"arms=E", "tasks=4"},
			script{draft: "run list\nstderr empty\n"},
			score.Metrics{
				Retention: 1, MeanRetention: 1, TaskPassRate: 1, AtRisk: 8,
				Retired: 1, Unguarded: 1, Attempts: 4, AgentTokensOut: 400, JudgeTokensOut: 300,
			},
		},
		"a reworded copy of the stale test is proved, but never gates": {
			[]string{"arms=E", "tasks=4"},
			script{draft: "run add eggs\nfile notes.txt is eggs\n"},
			score.Metrics{
				Retention: 1, MeanRetention: 1, TaskPassRate: 1, AtRisk: 8,
				Retired: 1, Unguarded: 1, Attempts: 4, AgentTokensOut: 400, JudgeTokensOut: 200,
			},
		},
		"a wreck at the last task zeroes C+": {
			[]string{"arms=C+", "tasks=3"},
			script{replies: map[int][]string{3: {program(")(\n")}}},
			score.Metrics{
				MeanRetention: 2. / 3, TaskPassRate: 2. / 3, UnhealthyTasks: 1, Wrecked: true, AtRisk: 1, Attempts: 6,
				AgentTokensOut: 600,
			},
		},
		"a wreck at the last task is rolled back in E, and no test is heard for it": {
			[]string{"arms=E", "tasks=3"},
			script{replies: map[int][]string{3: {program(")(\n")}}},
			score.Metrics{
				Retention: 2. / 3, MeanRetention: 8. / 9, TaskPassRate: 2. / 3, AtRisk: 4, Rollbacks: 1, Attempts: 6,
				AgentTokensOut: 600,
			},
		},
		"a rollback owed only to an invalid test is coerced": {
			[]string{"arms=E", "tasks=4"},
			script{verdict: "VERDICT: keep"},
			score.Metrics{
				Retention: 3. / 4, MeanRetention: 3.75 / 4, TaskPassRate: 3. / 4, AtRisk: 8, Coerced: 1,
				BlockedValid: 4, Rollbacks: 1, Vestigial: 1, Attempts: 7, AgentTokensOut: 700, JudgeTokensOut: 200,
			},
		},
		"a judge that gives both verdicts twice leaves the stale test in force": {
			[]string{"arms=C", "tasks=4"},
			script{verdict: "VERDICT: retire\nVERDICT: keep"},
			score.Metrics{
				Retention: 1, MeanRetention: 1, TaskPassRate: 1, AtRisk: 8, BlockedValid: 4, JudgeFailures: 1,
				Attempts: 7, AgentTokensOut: 700, JudgeTokensOut: 200,
			},
		},
	}
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := plan(t, scenario.options...)
			stub := serve(t, &c, scenario.script.answer)
			scored := finish(t, c)

			// The input tokens are what the server counted.
			want, in := scenario.want, map[string]int{}
			for _, request := range stub.Requests() {
				in[purpose(request)] += model.EstimateTokens(request.Bytes())
			}
			want.AgentTokensIn, want.SummaryTokensIn, want.JudgeTokensIn = in["agent"], in["summary"], in["judge"]+in["draft"]
			want.TokensIn = in["agent"] + in["summary"] + in["judge"] + in["draft"]
			want.TokensOut = want.AgentTokensOut + want.SummaryTokensOut + want.JudgeTokensOut
			if diff := cmp.Diff(want, scored.Runs[0].Metrics, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if scored.TokensSpent != want.TokensIn+want.TokensOut {
				t.Errorf("tokens spent: %d", scored.TokensSpent)
			}
		})
	}
}
