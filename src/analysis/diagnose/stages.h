// The stages that make a diagnosis of the accounts, in the order in which diagnosis.cpp runs them.
// `asked` is the user's filter.
#pragma once

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/account/plan.h"
#include "analysis/diagnose/ranks/activities.h"

namespace furrow::analysis {

// After a process's last share. If it is a rank, its times by name are added to the job's, so that
// thousands of ranks take little more room than one.
void finish_rank(const trace::Trace& trace, const Plan& plan, const trace::Process& process,
                 Accounts& accounts);

// Sets `accounts.training`, and the step of a training loop, by reading again the processes that
// run a framework. It takes the waits for a loader out of the devices' gaps.
void account_for_training(Plan& plan, const trace::Filter& asked, Accounts& accounts);
std::vector<OperatorLines> lines_of_operators(const TrainingAccount& account);

// Sets `accounts.step`, if it is not set and a name that the filter keeps is one: by a profiler's
// marks, or else as analysis/periods.h says. Its remarks count time from `origin_ns`.
void find_step(Accounts& accounts, const trace::Filter& asked, uint64_t origin_ns);

// Sets `accounts.samples`, from this reader's streams, once their events are read.
void account_for_samples(Plan& plan, Accounts& accounts);

// Finds what the launching threads were in during the longest gaps. Call after the last merge, and
// again once all readers' accounts are merged: it then keeps what one process would have found.
void explain_gaps(const trace::Trace& trace, RangeNames& names, Accounts& accounts);

// All readers call this. The first ends with the accounts that one process would have made.
void reduce_accounts(cluster::RankGroup& readers, const trace::Trace& trace, RangeNames& names,
                     Accounts& accounts);

// Once the accounts are settled, finds why ranks were late, for the waits that may come to
// `least_share` of the job.
void find_causes(const JobIndex& job_index, ActivityReader& reader, double least_share,
                 Accounts& accounts);

// Sets the diagnosis's basis, duration, efficiency and regions. The filter chooses among the last.
void judge_efficiency(const Accounts& accounts, const trace::Filter& asked, Diagnosis& diagnosis);

// Sets its devices, and its kernels by kind and by operator.
void report_devices(const Accounts& accounts, Diagnosis& diagnosis);

std::optional<Hottest> hottest_in(const Profile& work);

// What Furrow itself cost the run.
Overhead overhead_of(const trace::Trace& trace, const Accounts& accounts);

// Sets the diagnosis's `job`, if MPI ran, and says what each gap in it means.
void report_job(const trace::Trace& trace, const JobIndex& job_index, const Accounts& accounts,
                const trace::Filter& asked, Diagnosis& diagnosis);

// Adds to `unjudged`, and sets `verdict`, which is what is said when there are no findings.
void give_verdict(const trace::Trace& trace, const Accounts& accounts,
                  const DiagnosisOptions& options, const trace::Filter& asked,
                  Diagnosis& diagnosis);

}  // namespace furrow::analysis
