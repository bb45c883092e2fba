mod limits;
mod profile;
mod report;
mod text;
mod verdict;
